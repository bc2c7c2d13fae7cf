"""Files in Spark's legacy calendar."""

import shutil
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

import spark_engine

# The days are around a Julian leap day, the change of calendar, and the coming of time zones.
QUERY = """
select d, t, cast(t as timestamp_ntz) as local, array(d, null) as days, map('k', struct(t)) as nested from (
    select cast(day as date) as d, cast(concat(day, ' ', clock) as timestamp) as t
    from explode(array('0001-01-01', '0100-02-28', '0100-03-01', '0300-03-01', '1000-02-28', '1000-03-01', '1200-02-29',
                       '1582-10-04', '1582-10-15', '1700-01-01', '1883-11-18',
                       '1899-12-31', '1900-01-02', '2020-06-01', null)) as a(day),
         explode(array('00:00:00', '11:59:59.999', '23:59:59.123')) as b(clock))
"""


def write(out: str, zone: str, timestamp_type: str, dictionary: bool) -> None:
    spark = spark_engine.session()
    settings = {
        "spark.sql.session.timeZone": zone,
        "spark.sql.parquet.outputTimestampType": timestamp_type,
        "spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY",
        "spark.sql.parquet.int96RebaseModeInWrite": "LEGACY",
    }
    before = {key: str(spark.conf.get(key)) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        with tempfile.TemporaryDirectory() as scratch:
            rows = spark.sql(QUERY)
            writer = rows.union(rows).coalesce(1).write.option("parquet.enable.dictionary", dictionary)
            writer.mode("overwrite").parquet(scratch)
            [part] = Path(scratch).glob("part-*")
            shutil.move(part, out)
    finally:
        for key, value in before.items():
            spark.conf.set(key, value)


def copy(path: str, out: str) -> None:
    """Copy a file as pyarrow does: with Spark's keys, and with INT96 as INT64 without a zone."""
    pq.write_table(pq.read_table(path, coerce_int96_timestamp_unit="us"), out)
