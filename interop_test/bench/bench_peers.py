"""Time one job on pyarrow, Polars or DuckDB, by the method of measure.go.

Polars reads its number of threads from POLARS_MAX_THREADS as it loads, and the others follow it.
"""

import datetime
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

THREADS = pl.thread_pool_size()
THREADED = THREADS > 1
pa.set_cpu_count(THREADS)

type Work = Callable[[], int]  # returns its number of rows
type Timing = dict[str, float]


def versions() -> str:
    return f"pyarrow {pa.__version__}, Polars {pl.__version__}, DuckDB {duckdb.__version__}"


def measure(work: Work, runs: int) -> Timing:
    rows = work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return {"millis": statistics.median_high(times), "rows": rows}


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": THREADS})


def glob(path: str) -> str:
    return f"{path}/*.parquet" if Path(path).is_dir() else path


def read(engine: str, runs: int, path: str, columns: list[str] | None = None) -> Timing:
    def with_pyarrow() -> pa.Table:
        if Path(path).is_dir():
            return pq.read_table(path, columns=columns, use_threads=THREADED)
        return pq.ParquetFile(path).read(columns, use_threads=THREADED)

    with connect() as db:
        query = f"select {', '.join(columns or ['*'])} from read_parquet(?)"
        return measure({
            "pyarrow": lambda: len(with_pyarrow()),
            "polars": lambda: len(pl.read_parquet(glob(path), columns=columns)),
            "duckdb": lambda: len(db.execute(query, [glob(path)]).to_arrow_table()),
        }[engine], runs)


def expression(engine: str, test: list[Any]) -> Any:
    """Spell a test of filters.go in pyarrow's or Polars' own terms."""
    operation, *operands = test
    if operation in ("and", "or"):
        left, right = (expression(engine, part) for part in operands)
        return left & right if operation == "and" else left | right
    if operation in ("any", "lookup", "has_key"):
        return nested_expression(operation, *operands)
    name, *values = operands
    column: Any = pc.field(name) if engine == "pyarrow" else pl.col(name)
    match operation:
        case "between":
            low, high = (datetime.datetime.fromisoformat(v) if isinstance(v, str) else v for v in values)
            return (column >= low) & (column <= high) if engine == "pyarrow" else column.is_between(low, high)
        case "in":
            return column.isin(values) if engine == "pyarrow" else column.is_in(values)
        case "contains" if engine == "pyarrow":
            return pc.match_substring(column, values[0])
        case "contains":
            return column.str.contains(values[0], literal=True)
        case "present":
            return column.is_valid() if engine == "pyarrow" else column.is_not_null()
    return column == values[0]


def nested_expression(operation: str, key: str, value: str) -> Any:
    """Spell a test of nested.go for Polars, to which a map is a list of entries."""
    field = pl.element().struct.field
    column, passes = {
        "any": ("items", (field("count") > 17) & (field("price") > 99)),
        "lookup": ("tags", (field("key") == key) & (field("value") == value)),
        "has_key": ("tags", field("key") == key),
    }[operation]
    return pl.col(column).list.eval(passes).list.any()


def where(engine: str, runs: int, path: str, test: list[Any], sql: str) -> Timing:
    """Read the rows that pass a test, which DuckDB takes as SQL."""
    passes = expression(engine, test)
    with connect() as db:
        return measure({
            "pyarrow": lambda: len(pq.read_table(path, use_threads=THREADED, filters=passes)),
            "polars": lambda: len(pl.scan_parquet(glob(path)).filter(passes).collect()),
            "duckdb": lambda: len(db.execute(f"from read_parquet(?) where {sql}", [glob(path)]).to_arrow_table()),
        }[engine], runs)


def write(engine: str, runs: int, path: str, out: str, codec: Any) -> Timing:
    """Load a file into the engine's own memory, and time writing it out."""
    with connect() as db:
        if engine == "pyarrow":
            table = pq.read_table(path)
            save = partial(pq.write_table, table, out, compression=codec.replace("uncompressed", "none"))
        elif engine == "polars":
            save = partial(pl.read_parquet(path).write_parquet, out, compression=codec)
        else:
            db.execute("create table source as from read_parquet(?)", [path])
            save = partial(db.table("source").write_parquet, out, compression=codec)
        timing = measure(lambda: save() or 0, runs)
    return timing | {"rows": pq.read_metadata(out).num_rows}


def sort(engine: str, runs: int, path: str, out: str, keys: list[str]) -> Timing:
    """Sort a file into another, with Snappy. DuckDB's sort is not stable, and is not asked to be."""
    with connect() as db:
        save: Callable[[], Any] = {
            "pyarrow": lambda: pq.write_table(pq.read_table(path).sort_by([(key, "ascending") for key in keys]), out),
            "polars": lambda: pl.read_parquet(path).sort(keys, maintain_order=True).write_parquet(
                out, compression="snappy"),
            "duckdb": lambda: db.read_parquet(path).order(", ".join(keys)).write_parquet(out),
        }[engine]
        timing = measure(lambda: save() or 0, runs)
    return timing | {"rows": pq.read_metadata(out).num_rows}
