"""The benchmark's files: each is a table, as one writer stores it with the options usual for its kind."""

import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import bench_tables as tables

type Writer = Callable[[pa.Table, Path], None]


def by_pyarrow(**options: Any) -> Writer:
    return lambda table, path: pq.write_table(table, path, **options)


def by_polars(table: pa.Table, path: Path) -> None:
    pl.DataFrame(table).write_parquet(path)


def by_duckdb(table: pa.Table, path: Path) -> None:
    duckdb.from_arrow(table).write_parquet(str(path))


def in_small_files(table: pa.Table, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for first in range(0, len(table), 500):
        pq.write_table(table.slice(first, 500), folder / f"{first:09}.parquet")


ONE_GROUP = 1 << 26
PLAIN: dict[str, Any] = dict(compression="none", use_dictionary=False)
DELTA = {"at": "DELTA_BINARY_PACKED", "counter": "DELTA_BINARY_PACKED",
         "reading": "BYTE_STREAM_SPLIT", "voltage": "BYTE_STREAM_SPLIT"}
LOOKUP: dict[str, Any] = dict(write_page_index=True, bloom_filter_options={"part": {"ndv": 1 << 20}})

# name: (table, rows at scale 1, writer). pyarrow's default codec is Snappy.
FILES: dict[str, tuple[tables.Builder, int, Writer]] = {
    "trips": (tables.trips, 3_000_000, by_pyarrow(compression="zstd", write_page_index=True)),
    "orders": (tables.orders, 3_000_000, by_pyarrow(write_page_index=True)),
    "logs": (tables.logs, 1_000_000, by_pyarrow(compression="zstd", row_group_size=250_000)),
    "events": (tables.events, 1_000_000, by_pyarrow(row_group_size=250_000)),
    "plain": (tables.sensors, 8_000_000, by_pyarrow(**PLAIN)),
    "delta": (tables.sensors, 8_000_000, by_pyarrow(**PLAIN, column_encoding=DELTA, data_page_version="2.0")),
    "blobs": (tables.blobs, 2000, by_pyarrow()),
    "documents": (tables.documents, 30_000, by_pyarrow(compression="zstd")),
    "web": (tables.web, 400_000, by_pyarrow(row_group_size=200_000)),
    "embeddings": (tables.embeddings, 30_000, by_pyarrow()),
    "sparse": (tables.sparse, 1_000_000, by_pyarrow()),
    "small_files": (tables.orders, 500_000, in_small_files),
    "small_groups": (tables.orders, 500_000, by_pyarrow(row_group_size=500)),
    "orders_polars": (tables.orders, 3_000_000, by_polars),
    "orders_duckdb": (tables.orders, 3_000_000, by_duckdb),
    "int96": (tables.trips, 3_000_000, by_pyarrow(
        flavor="spark", use_deprecated_int96_timestamps=True, store_schema=False,
    )),
    "keys": (tables.keys, 2_000_000, by_pyarrow(
        compression="lz4", use_dictionary=False, data_page_version="2.0",
        column_encoding={"path": "DELTA_BYTE_ARRAY", "size": "DELTA_BINARY_PACKED"})),
    "gzip": (tables.orders, 1_000_000, by_pyarrow(compression="gzip", compression_level=6)),
    "wide": (tables.wide, 2000, by_pyarrow(row_group_size=100)),
    "one_group": (tables.trips, 3_000_000, by_pyarrow(compression="zstd", row_group_size=ONE_GROUP)),
    "one_column": (tables.comments, 8_000_000, by_pyarrow()),
    "large_group": (tables.sensors, 4_800_000, by_pyarrow(**PLAIN, row_group_size=ONE_GROUP)),
    "large_group_x10": (tables.sensors, 48_000_000, by_pyarrow(**PLAIN, row_group_size=ONE_GROUP)),
    "small": (tables.counts(8), 500, by_pyarrow()),
    "expanding": (tables.zeros, 8 << 20, by_pyarrow(compression="zstd", use_dictionary=False, row_group_size=ONE_GROUP,
                                                    data_page_size=1 << 27, max_rows_per_page=ONE_GROUP)),
    "short_pages": (tables.orders, 2_000_000, by_pyarrow(**LOOKUP, max_rows_per_page=1000)),
    "usual_pages": (tables.orders, 2_000_000, by_pyarrow(**LOOKUP)),
    "sorted_groups": (tables.orders, 1_000_000, by_pyarrow(row_group_size=500, write_page_index=True)),
    "rows": (tables.counts(8), 1_000_000, by_pyarrow(row_group_size=ONE_GROUP)),
    "rows_x10": (tables.counts(8), 10_000_000, by_pyarrow(row_group_size=ONE_GROUP)),
    "groups": (tables.counts(8), 500_000, by_pyarrow(row_group_size=1000)),
    "groups_x10": (tables.counts(8), 5_000_000, by_pyarrow(row_group_size=1000)),
    "columns": (tables.counts(1000), 5000, by_pyarrow()),
    "columns_x10": (tables.counts(10_000), 5000, by_pyarrow()),
}


def fetch_flights(path: Path) -> None:
    """Three million real flights, from the US Bureau of Transportation Statistics, as vega-datasets publishes them."""
    with tempfile.TemporaryDirectory() as folder:
        fetch = ["npm", "pack", "--silent", "vega-datasets@3.2.1"]
        subprocess.run(fetch, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            package.extract("package/data/flights-3m.parquet", folder, filter="data")
        shutil.move(Path(folder, "package/data/flights-3m.parquet"), path)


def ensure(directory: str, name: str, scale: float, seed: int) -> str:
    """Return the path of a file or a folder, which is written unless an earlier run left it."""
    path = Path(directory, "" if name == "flights" else f"seed-{seed}-scale-{scale}", f"{name}.parquet")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        if name == "flights":
            fetch_flights(partial)
        else:
            build, rows, write = FILES[name]
            write(build(np.random.default_rng(seed), max(1, int(rows * scale))), partial)
        partial.rename(path)
    return str(path)
