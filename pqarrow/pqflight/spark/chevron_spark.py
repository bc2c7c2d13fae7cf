"""A PySpark data source that reads from Chevron's Flight servers, with a partition for each endpoint.

    chevron_spark.register(spark)
    trips = spark.read.format("chevron").load("trips", servers="grpc://a:8815,grpc://b:8815", where="fare > 10")

It needs Spark 4.1, and a pyarrow with Flight on the driver and the executors. docs/flight.md lists the options.
"""

import datetime
import decimal
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import flight
from pyspark import cloudpickle
from pyspark.sql import SparkSession
from pyspark.sql import datasource as ds
from pyspark.sql import types as spark_types
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import DataType, StructField, StructType


def register(spark: SparkSession) -> None:
    """Add the format "chevron" to a session. Executors get this module along with their tasks."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    spark.conf.set("spark.sql.python.filterPushdown.enabled", True)
    spark.conf.set("spark.sql.python.limitPushdown.enabled", True)
    spark.dataSource.register(ChevronSource)


class Servers:
    """Replicas over one store, any of which answers any call."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self.locations = split_list(options.get("servers", "grpc://127.0.0.1:8815"))
        if not self.locations:
            raise ValueError('the option "servers" names no server')
        self.token = options.get("token", os.environ.get("CHEVRON_TOKEN", ""))
        self.roots = Path(options["tlsRoots"]).read_bytes() if "tlsRoots" in options else None

    def call(self, method: Callable[[Any, Any], Any], first: int = 0) -> Any:
        """Call the servers in turn, until one is up."""
        headers = [(b"authorization", f"Bearer {self.token}".encode())] if self.token else []
        failures = []
        for i in range(len(self.locations)):
            location = self.locations[(first + i) % len(self.locations)]
            try:
                client = flight.connect(location, tls_root_certs=self.roots)
                return method(client, flight.FlightCallOptions(headers=headers))
            except (flight.FlightUnavailableError, OSError) as error:
                # get_schema reports a server that is down as an OSError.
                if isinstance(error, OSError) and "Detail: Unavailable" not in str(error):
                    raise
                failures.append(f"{location}: {error}")
        raise ConnectionError("\n".join(["no Chevron server answers", *failures]))


def split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


class ChevronSource(ds.DataSource):  # type: ignore[misc,unused-ignore]
    @classmethod
    def name(cls) -> str:
        return "chevron"

    def schema(self) -> StructType:
        return self.stored_schema(split_list(self.options["columns"]) if "columns" in self.options else None)

    def stored_schema(self, columns: list[str] | None) -> StructType:
        descriptor = self.descriptor(columns, [])
        schema = Servers(self.options).call(lambda client, options: client.get_schema(descriptor, options)).schema
        return spark_schema(schema)

    def descriptor(self, columns: list[str] | None, conditions: list[str], limit: int | None = None) -> Any:
        where = " and ".join(f"({text})" for text in [self.options.get("where", ""), *conditions] if text)
        query: dict[str, Any] = {"path": self.options.get("path", ""), "columns": columns, "where": where}
        if limit is not None:  # An older server knows no such key.
            query["limit"] = limit
        return flight.FlightDescriptor.for_command(json.dumps(query))

    def reader(self, schema: StructType) -> "Reader":
        pushes = self.options.get("pushFilters", "false").lower()
        if pushes not in ("true", "false"):
            raise ValueError(f'the option "pushFilters" is true or false, not {pushes!r}')
        return (PushingReader if pushes == "true" else Reader)(self, schema)


@dataclass
class Endpoint(ds.InputPartition):  # type: ignore[misc,unused-ignore]
    number: int
    ticket: bytes


class Reader(ds.DataSourceReader):  # type: ignore[misc,unused-ignore]
    """Asks for the columns of a schema, and gives them that schema's types."""

    def __init__(self, source: ChevronSource, schema: StructType) -> None:
        self.source, self.schema, self.servers = source, schema, Servers(source.options)
        self.columns = split_list(source.options.get("columns", "")) or schema.fieldNames()
        self.conditions: list[str] = []
        self.limit: int | None = None

    def partitions(self) -> list[Endpoint]:
        descriptor = self.source.descriptor(self.columns, self.conditions, self.limit)
        info = self.servers.call(lambda client, options: client.get_flight_info(descriptor, options))
        return [Endpoint(number, endpoint.ticket.ticket) for number, endpoint in enumerate(info.endpoints)]

    def read(self, partition: Any) -> Iterator[Any]:
        ticket, schema = flight.Ticket(partition.ticket), to_arrow_schema(self.schema)
        stream = self.servers.call(lambda client, options: client.do_get(ticket, options), first=partition.number)
        try:
            for chunk in stream:
                # A cast that would lose something raises an error.
                yield chunk.data.select(schema.names).cast(schema)
        finally:
            stream.cancel()


class PushingReader(Reader):
    """Also sends a query's filters and its limit to the servers.

    It is not the default, because Spark 4.1 keeps one reader for each load(): the filters of one query would apply to
    later ones that have none, and to the other side of a union or join with the same DataFrame.
    """

    def pushFilters(self, filters: list[ds.Filter]) -> Iterable[ds.Filter]:
        # Where the user's schema has another type than the files, Spark compares other values than a server would.
        stored, asked = dict(leaves(self.source.stored_schema(self.columns))), leaves(self.schema)
        types = {path: data_type for path, data_type in asked if stored.get(path) == data_type}
        self.conditions = [text for text in (condition(f, types) for f in filters) if text]
        return filters  # Spark checks them again, which costs little.

    def pushLimit(self, limit: int) -> bool:
        """Spark calls this from 4.4 on, for a query that has no filter left to check."""
        self.limit = limit
        return True


def spark_schema(schema: Any) -> StructType:
    """Return the types that Spark gives the files when it reads them itself."""
    inferred = from_arrow_schema(pa.schema(map(plain_field, schema)), prefer_timestamp_ntz=True)
    # Only what Spark recorded says that its INT96 timestamps are instants.
    recorded = (schema.metadata or {}).get(b"org.apache.spark.sql.parquet.row.metadata")
    if recorded is None:
        return inferred
    instants = StructType.fromJson(json.loads(recorded))
    return StructType([with_instants(field, instants) for field in inferred])


def with_instants(field: StructField, recorded: StructType) -> StructField:
    def merge(ours: DataType, theirs: DataType) -> DataType:
        match ours, theirs:
            case spark_types.TimestampNTZType(), spark_types.TimestampType():
                return theirs
            case StructType(), StructType():
                return StructType([with_instants(child, theirs) for child in ours])
            case spark_types.ArrayType(), spark_types.ArrayType():
                return spark_types.ArrayType(merge(ours.elementType, theirs.elementType))
            case spark_types.MapType(), spark_types.MapType():
                return spark_types.MapType(merge(ours.keyType, theirs.keyType), merge(ours.valueType, theirs.valueType))
        return ours

    if field.name not in recorded.fieldNames():
        return field
    return StructField(field.name, merge(field.dataType, recorded[field.name].dataType))


def plain_field(field: Any) -> Any:
    return pa.field(field.name, plain_type(field.type))


def plain_type(t: Any) -> Any:
    """Return the nearest type that Spark has. It has no unsigned integers, views or dictionaries."""
    if isinstance(t, pa.BaseExtensionType):
        return plain_type(t.storage_type)
    if pa.types.is_dictionary(t):
        return plain_type(t.value_type)
    if pa.types.is_struct(t):
        return pa.struct(map(plain_field, t))
    if pa.types.is_map(t):
        return pa.map_(plain_type(t.key_type), plain_type(t.item_type))
    if pa.types.is_list(t) or pa.types.is_large_list(t) or pa.types.is_fixed_size_list(t):
        return pa.list_(plain_type(t.value_type))
    return {
        "uint8": pa.int16(), "uint16": pa.int32(), "uint32": pa.int64(), "uint64": pa.decimal128(20),
        "halffloat": pa.float32(), "string_view": pa.string(), "binary_view": pa.binary(), "date64[ms]": pa.date32(),
    }.get(str(t), t)


ColumnPath = tuple[str, ...]


def leaves(struct: StructType, above: ColumnPath = ()) -> Iterator[tuple[ColumnPath, DataType]]:
    """Yield the fields that a filter can name. One with a dot in its name could be taken for another."""
    for field in struct:
        if "." in field.name:
            continue
        if isinstance(field.dataType, StructType):
            yield from leaves(field.dataType, (*above, field.name))
        else:
            yield (*above, field.name), field.dataType


COMPARISONS = {
    ds.EqualTo: "{} = {}",
    ds.LessThan: "{} < {}",
    ds.LessThanOrEqual: "{} <= {}",
    # To Spark, NaN is the greatest number. To Chevron it fails both > and <=.
    ds.GreaterThan: "not {} <= {}",
    ds.GreaterThanOrEqual: "not {} < {}",
}
PATTERNS = {ds.StringStartsWith: "{}%", ds.StringEndsWith: "%{}", ds.StringContains: "%{}%"}
NULL_TESTS = {ds.IsNull: "{} is null", ds.IsNotNull: "{} is not null"}


def condition(f: Any, types: Mapping[ColumnPath, DataType]) -> str | None:
    """Return a filter in Chevron's syntax, or None unless that passes the same rows."""
    if isinstance(f, ds.Not):
        inner = condition(f.child, types)
        return inner and f"not ({inner})"
    if f.attribute not in types:
        return None
    kind, column = type(f), ".".join(quote(name, '"') for name in f.attribute)
    if kind in NULL_TESTS:
        return NULL_TESTS[kind].format(column)
    if kind in PATTERNS:
        plain = f.value.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
        return f"{column} like {literal(PATTERNS[kind].format(plain))}"
    values = [literal(value) for value in (f.value if kind is ds.In else [f.value])]
    if not values or None in values:
        return None
    if kind is ds.In:
        return f"{column} in ({', '.join(map(str, values))})"
    return COMPARISONS[kind].format(column, values[0]) if kind in COMPARISONS else None


def literal(value: object) -> str | None:
    match value:
        case bool() | int() | decimal.Decimal():
            return str(value).lower()
        case float() if not math.isnan(value):
            return repr(value)
        case str():
            return quote(value, "'")
        case bytes():
            return f"x'{value.hex()}'"
        case datetime.date():  # A datetime too.
            return quote(value.isoformat(), "'")
    return None


def quote(text: str, mark: str) -> str:
    return mark + text.replace(mark, 2 * mark) + mark
