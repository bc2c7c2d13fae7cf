"""Spark on two executors, reading through Chevron's servers and by itself."""

import atexit
import datetime
import decimal
import os
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
from pyspark.sql import DataFrame, SparkSession

sys.path.append(str(Path(__file__).parents[2] / "pqarrow" / "pqflight" / "spark"))
import chevron_spark  # noqa: E402

ROWS = 400


@cache
def session() -> SparkSession:
    """Return a cluster of two executor processes, all on loopback."""
    os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_SCALA_VERSION="2.13", SPARK_LOCAL_HOSTNAME="127.0.0.1")
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    spark = SparkSession.builder.config(map={
        "spark.master": "local-cluster[2,1,1024]",
        "spark.log.level": "ERROR",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick,
        "spark.executor.extraJavaOptions": quick,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "5min",
        "spark.network.timeout": "10min",
        "spark.python.authenticate.socketTimeout": "2min",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
    }).getOrCreate()
    atexit.register(spark.stop)  # Or the workers, as they die, keep replacing their executors.
    chevron_spark.register(spark)
    return spark


def write_tables(root: str) -> None:
    """Write "years" with pyarrow, in two partitions, and "moments" with Spark, which uses INT96."""
    ids = range(ROWS)
    start = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    table = pa.table({
        "id": ids,
        "city": [["Oslo", "O'ahu", "50%_off", "50 percent", None][i % 5] for i in ids],
        "fare": [[float("nan"), None, -0.0, 2.5, 40.0, 0.1, 7.0][i % 7] for i in ids],
        "price": pa.array([decimal.Decimal(i).scaleb(-2) for i in ids], pa.decimal128(9, 2)),
        "count": pa.array([2**32 - 1 - i for i in ids], pa.uint32()),
        "day": [start.date() + datetime.timedelta(days=i) for i in ids],
        "at": pa.array([start + datetime.timedelta(hours=i) for i in ids], pa.timestamp("ms", "UTC")),
        "user": [None if i % 11 == 0 else {"age": i % 90, "tags": ["a", None, str(i)][: i % 4]} for i in ids],
        "scores": pa.array([[("k", i)] for i in ids], pa.map_(pa.string(), pa.int32())),
        "year": ["early" if i < ROWS // 2 else "late" for i in ids],
    })
    pq.write_to_dataset(table, f"{root}/years", partition_cols=["year"])
    moments = "select id, timestamp_seconds(id * 1e9) as at, array(timestamp_seconds(id)) as ats from range(20)"
    session().sql(moments).coalesce(1).write.parquet(f"{root}/moments")


def same(ours: DataFrame, theirs: DataFrame) -> int:
    """Return the number of rows, which must be the same ones, with the same types."""
    if ours.dtypes != theirs.dtypes:
        raise ValueError(f"got {ours.dtypes}, want {theirs.dtypes}")
    got, want = (Counter(map(repr, frame.collect())) for frame in (ours, theirs))  # NaN equals itself as text.
    if got != want:
        raise ValueError(f"extra: {list(got - want)[:3]}, missing: {list(want - got)[:3]}")
    return got.total()


def compare(root: str, path: str, options: dict[str, str], query: dict[str, Any]) -> int:
    """Compare a read with Spark's own. Both get the query's "filter", and Spark's gets its "same" as the options."""
    ours = session().read.format("chevron").load(path, **options)
    theirs = session().read.parquet(f"{root}/{path}")
    if "filter" in query:
        ours, theirs = ours.where(query["filter"]), theirs.where(query["filter"])
    if "same" in query:
        theirs = theirs.where(query["same"]).select(*options["columns"].split(","))
    return same(ours, theirs)


def reuse(root: str, options: dict[str, str]) -> int:
    """Filter one DataFrame in two ways at once."""
    ours = session().read.format("chevron").schema("id long").load("years", **options)
    theirs = session().read.parquet(f"{root}/years").select("id")
    return same(*(frame.where("id < 10").union(frame.where("id >= 395")) for frame in (ours, theirs)))


def limited(options: dict[str, str], limit: int) -> int:
    """Make the calls that Spark makes from 4.4 on for a query with a limit, and count the rows."""
    source = chevron_spark.ChevronSource({**options, "path": "years", "columns": "id"})
    reader = chevron_spark.PushingReader(source, source.schema())
    if not reader.pushLimit(limit):
        raise ValueError("the limit was declined")
    return sum(len(batch) for partition in reader.partitions() for batch in reader.read(partition))


def busy_executors() -> int:
    """Return how many executors have finished a task."""
    executors = session().sparkContext._jsc.sc().statusStore().executorList(True)
    return sum(executors.apply(i).completedTasks() > 0 for i in range(executors.size()))
