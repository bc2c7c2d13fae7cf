"""The types and values that engines see in a file, as text by column."""

import duckdb
import pyarrow.parquet as pq


def by_pyarrow(path: str) -> dict[str, str]:
    table = pq.read_table(path)
    return {field.name: f"{field.type} = {table[field.name][0].as_py()}" for field in table.schema}


def by_duckdb(path: str) -> dict[str, str]:
    with duckdb.connect() as db:
        db.execute("set timezone = 'UTC'")
        rows = db.read_parquet(path)
        values = rows.select("columns(*)::varchar").fetchall()[0]
        return {name: f"{kind} = {value}" for name, kind, value in zip(rows.columns, rows.types, values, strict=True)}
