"""Iceberg tables as pyiceberg writes and reads them, in a catalog that is a SQLite file."""

import datetime
import decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import LongType

import streams

SCHEMA = pa.schema([
    ("id", pa.int32()), ("city", pa.string()), ("price", pa.decimal128(9, 2)), ("total", pa.decimal128(18, 4)),
    ("fare", pa.float64()), ("paid", pa.bool_()), ("day", pa.date32()), ("at", pa.timestamp("us", "UTC")),
    ("user", pa.struct([("age", pa.int64())])), ("items", pa.list_(pa.struct([("sku", pa.string())]))),
    ("attrs", pa.map_(pa.string(), pa.int64())),
])


def catalog_in(path: str) -> Any:
    return SqlCatalog("default", uri=f"sqlite:///{path}", warehouse=Path(path).parent.as_uri())


def trips(first: int, count: int) -> Any:
    start = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    return pa.Table.from_pylist([{
        "id": i, "city": ["Oslo", "Lima", None][i % 3], "price": decimal.Decimal(i - 500).scaleb(-2),
        "total": decimal.Decimal(i * 10**10).scaleb(-4), "fare": [i / 2, None, float("nan")][i % 7 // 3],
        "paid": i % 2 == 0,
        "day": start.date() + datetime.timedelta(days=i), "at": start + datetime.timedelta(minutes=i),
        "user": {"age": i % 90} if i % 5 else None, "items": [{"sku": str(i)}][:i % 2], "attrs": {"k": i},
    } for i in range(first, first + count)], SCHEMA)


def create(path: str) -> None:
    """Make lake.evolved, which has a history, and lake.plain, which takes position deletes."""
    catalog = catalog_in(path)
    catalog.create_namespace("lake")
    plain = catalog.create_table("lake.plain", SCHEMA, properties={"write.delete.mode": "merge-on-read"})
    for first in 0, 100:
        plain.append(trips(first, 100))

    evolved = catalog.create_table("lake.evolved", SCHEMA)
    evolved.append(trips(0, 100))
    without_ids = str(Path(path).with_name("without_ids.parquet"))
    pq.write_table(trips(100, 100), without_ids)
    evolved.add_files([without_ids])
    with evolved.update_spec() as spec:
        spec.add_identity("city")
    evolved.append(trips(200, 100))
    evolved.delete("id >= 10 and id < 20")
    with evolved.update_schema() as schema:
        schema.rename_column("price", "cost").rename_column("user.age", "years")
        schema.rename_column("items.element.sku", "code")
        schema.update_column("id", LongType()).delete_column("paid")
    with evolved.update_schema() as schema:
        schema.add_column("tip", LongType()).add_column("level", LongType(), default_value=7)


def save_trips(out: str, first: int, count: int) -> None:
    pq.write_table(trips(first, count), out)


def scan(path: str, name: str, where: str, out: str) -> dict[str, Any]:
    """Save the rows that pass, and describe the files that the manifests leave."""
    planned = catalog_in(path).load_table(name).scan(row_filter=where)
    streams.save(planned.to_arrow(), out)
    tasks = planned.plan_files()
    stored = {column.physical_type for task in tasks for column in pq.ParquetFile(task.file.file_path).schema
              if column.logical_type.type == "DECIMAL"}
    return {"Files": len(tasks), "Deletes": sum(len(task.delete_files) for task in tasks), "Decimals": sorted(stored)}


def create_from(path: str, source: str) -> None:
    """Make lake.timed of a file's rows."""
    catalog, rows = catalog_in(path), pq.read_table(source)
    catalog.create_namespace("lake")
    catalog.create_table("lake.timed", rows.schema).append(rows)
