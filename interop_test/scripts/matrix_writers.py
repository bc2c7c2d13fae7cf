"""Each function has one library write a table of matrix.py, which is saved under a stem.

They import their libraries themselves, as no environment has them all.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import streams
from matrix import GROUP_ROWS

Options = dict[str, Any]


def pyarrow(stem: str, out: str, options: Options) -> None:
    import pyarrow.parquet as pq

    from matrix import Geometry

    table = streams.load(stem + ".arrows")
    if "geometry" in table.column_names:
        table = table.set_column(1, "geometry", Geometry().wrap_array(table["geometry"]))
    if options.pop("bloom", False):
        nesting = {"struct": ".x", "list": ".list.element", "structs": ".list.element.x"}
        leaves = [name + nesting.get(name.split("_")[0], "") for name in table.column_names if "bool" not in name]
        options["bloom_filter_options"] = {leaf: {"ndv": GROUP_ROWS} for leaf in leaves}
    pq.write_table(table, out, row_group_size=GROUP_ROWS, **options)


def polars(stem: str, out: str, options: Options) -> None:
    import polars as pl

    frame = pl.DataFrame(streams.load(stem + ".arrows"))
    if options.pop("enum", False):
        frame = frame.with_columns(pl.col("string").cast(pl.Enum(frame["string"].drop_nulls().unique().cast(str))))
    frame.write_parquet(out, row_group_size=GROUP_ROWS, **options)


def duckdb(stem: str, out: str, options: Options) -> None:
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        db.read_parquet(stem + ".parquet").create("source")
        if options.pop("enum", False):
            db.execute("create type words as enum (select distinct string from source where string is not null)")
            db.execute("alter table source alter string type words")
        settings = "".join(f", {name} {value}" for name, value in options.items())
        db.execute(f"copy source to $out (format parquet, row_group_size {GROUP_ROWS}{settings})", {"out": out})


def spark(stem: str, out: str, options: Options) -> None:
    import spark_engine

    conf = spark_engine.session().conf
    settings = {name: options.pop(name) for name in list(options) if name.startswith("spark.")}
    try:
        for name, value in settings.items():
            conf.set(name, value)
        spark_engine.rewrite(stem + ".parquet", out, options | {"parquet.block.row.count.limit": GROUP_ROWS})
    finally:
        for name in settings:
            conf.unset(name)


def datafusion(stem: str, out: str, options: Options) -> None:
    from datafusion import SessionConfig, SessionContext

    context = SessionContext(SessionConfig().with_target_partitions(1))
    context.register_record_batches("source", [streams.load(stem + ".arrows").to_batches()])
    options["max_row_group_size"] = GROUP_ROWS
    settings = ", ".join(f"'format.{name}' '{value}'" for name, value in options.items())
    context.sql(f"copy source to '{out}' stored as parquet options ({settings})").collect()


def deltalake(stem: str, out: str, options: Options) -> None:
    from deltalake import WriterProperties, write_deltalake

    with tempfile.TemporaryDirectory() as folder:
        properties = WriterProperties(max_row_group_size=GROUP_ROWS, **options)
        write_deltalake(folder, streams.load(stem + ".arrows"), writer_properties=properties)
        [part] = Path(folder).glob("*.parquet")
        shutil.move(part, out)


def fastparquet(stem: str, out: str, options: Options) -> None:
    import fastparquet
    import pandas as pd
    import pyarrow as pa

    table = streams.load(stem + ".arrows")
    nullable = {pa.from_numpy_dtype(name.lower()): pd.api.types.pandas_dtype(name)
                for name in ("Int8", "Int32", "Int64", "UInt8", "UInt32", "UInt64")}
    with pd.option_context("future.infer_string", False):  # It cannot write pandas' own strings.
        frame = table.to_pandas(types_mapper=(nullable | {pa.bool_(): pd.BooleanDtype()}).get)
        frame = frame.astype({name: object for name in frame if frame[name].dtype == "str"})
        if options.pop("required_times", False):  # Their nulls are then stored as NaT.
            times = frame["timestamp"]
            frame = frame[["id"]].assign(us=times, ns=times.dt.as_unit("ns"), took=times - times.min())
            options["has_nulls"] = False
        fastparquet.write(out, frame, row_group_offsets=GROUP_ROWS, stats=True, **options)
