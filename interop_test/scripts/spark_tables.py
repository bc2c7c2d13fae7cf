"""Spark's own output, whose footers hold Spark's schema, and what Spark makes of its conversions."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from spark_engine import session


def _rows(first: int, number_type: str) -> DataFrame:
    return session().range(first, first + 4).selectExpr(
        f"cast(id as {number_type}) as n",
        "cast(2020 + id % 2 as int) as year",
        "named_struct('a', cast(id % 10 as int), 'b', array(concat('b', id))) as s",
        "timestamp_seconds(id % 10) as t",
        "make_ym_interval(0, cast(id % 10 as int)) as months",
    ).withColumn("n", f.col("n").alias("n", metadata={"comment": "kept"})).coalesce(1)


def write(path: str, first: int, number_type: str, partitions: list[str]) -> None:
    _rows(first, number_type).write.partitionBy(*partitions).parquet(path)


def describe(paths: list[str], columns: list[str]) -> dict[str, object]:
    """Return the types, the comments and the rows of some expressions over the union of some paths."""
    frame = session().read.parquet(paths[0])
    comments = {field.name: field.metadata.get("comment") for field in frame.schema}  # A union loses them.
    for path in paths[1:]:
        frame = frame.unionByName(session().read.parquet(path), allowMissingColumns=True)
    frame = frame.selectExpr(*columns)
    return {
        "schema": frame.schema.simpleString(),
        "comments": [comments.get(name) for name in frame.columns],
        "rows": sorted(frame.toJSON().collect()),
    }


def write_numbers_only(path: str) -> None:
    _rows(9, "int").selectExpr("n", "year", "named_struct('a', s.a) as s").write.parquet(path)
