"""The tables from which every writer makes files for the test of statistics.

A column is a type in one of several nestings. Each row group arranges the type's values in another way.
"""

import struct
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import streams

GROUP_ROWS = 2048  # DuckDB makes none smaller.
POOL = 200
NAN = POOL  # The place of a float's NaN, just past its sorted values.
NULL = -1


def pools() -> dict[str, pa.Array]:
    """Return POOL + 1 values of each type: in ascending order, and then NaN or one more."""
    half = POOL // 2

    def spread(low: int, high: int) -> list[int]:
        """Return both ends, and small numbers around the point where signed and unsigned orders part."""
        middle = (low + high + 1) // 2
        return [low, *range(middle - half + 1, middle + half - 1), high, middle + half - 1]

    def decimals(precision: int) -> list[Decimal]:
        most = 10**precision - 1
        return [Decimal(f"{n * 77 if abs(n) < POOL else n}e-2") for n in spread(-most, most)]

    steps = [n / 4 for n in range(1, half - 2)]
    floats = [-np.inf, *(-x for x in reversed(steps)), -1e-7, -0.0, 0.0, 1e-7, *steps, np.inf, np.nan]
    long = ["m" * 70 + "é" * n for n in range(20)] + ["m" * 300, "m" * 5000, "\U0010ffff" * 20]
    words = {"", "a", "ab", "abc", "\x7f", "é", "\uffff", "😀", *long}
    texts = sorted(words | {f"k{n}" for n in range(POOL - len(words))}, key=str.encode) + ["k"]
    arrays = {
        "bool": pa.array([n >= half for n in range(POOL + 1)]),
        "float16": pa.array(np.array(floats, np.float16)),
        "float32": pa.array(floats, pa.float32()),
        "float64": pa.array(floats, pa.float64()),
        "decimal9": pa.array(decimals(9), pa.decimal128(9, 2)),
        "decimal18": pa.array(decimals(18), pa.decimal128(18, 2)),
        "decimal38": pa.array(decimals(38), pa.decimal128(38, 2)),
        "date": pa.array(spread(-50_000, 50_000), pa.int32()).cast(pa.date32()),
        "time": pa.array(spread(0, 86_399_999_999), pa.time64("us")),
        "timestamp": pa.array(spread(-10**15, 10**15), pa.timestamp("us", "UTC")),
        "string": pa.array(texts),
        "binary": pa.array([text.encode() for text in texts[:-2]] + [b"\xff" * 80, b"\x80"]),
        "fixed": pa.array([n.to_bytes(16) for n in spread(0, 2**128 - 1)], pa.binary(16)),
    }
    for bits in (8, 32, 64):
        arrays[f"int{bits}"] = pa.array(spread(-2 ** (bits - 1), 2 ** (bits - 1) - 1), f"int{bits}")
        arrays[f"uint{bits}"] = pa.array(spread(0, 2**bits - 1), f"uint{bits}")
    return arrays


def arrangements(random: np.random.Generator) -> list[tuple[Any, float]]:
    """Return, for each row group, its places in a pool and how often a parent is null."""
    row = np.arange(GROUP_ROWS)
    rising = row * POOL // GROUP_ROWS
    high = POOL * 3 // 4

    def holes(places: Any, share: float, hole: int = NULL) -> Any:
        return np.where(random.random(GROUP_ROWS) < share, hole, places)

    return [
        (rising, 0),
        (np.where(row % 256 == 0, NULL, rising[::-1]), 0.2),
        (np.where(row == 5, NAN, rising), 0),
        (np.where(row % 256 == 0, NAN, rising[::-1]), 0),
        (np.where(row == GROUP_ROWS - 5, NAN, rising), 0),
        (np.where(row // 512 % 2 == 0, NULL, rising), 0),
        (holes(holes(random.integers(0, POOL, GROUP_ROWS), 0.3), 0.01, NAN), 0.1),
        (holes(high + row % 3, 0.5), 0),
        (high + row % 3, 0.5),
        (np.where(row == 0, NULL, 1 + row % POOL), 0),
        (POOL // 2 - row % 2, 0),
        (rising, 1),
        (np.where(row % 4 == 2, rising, NULL), 0),  # Under a list, as many nulls as rows.
        *((np.full(GROUP_ROWS, place), 0) for place in (NULL, 0, POOL - 1, NAN)),
    ]


def nestings(name: str, pool: pa.Array, as_dictionary: bool) -> dict[str, pa.Array]:
    random = np.random.default_rng(12)
    groups = arrangements(random)
    places = np.concatenate([group for group, _ in groups])
    orphans = np.concatenate([random.random(GROUP_ROWS) < share for _, share in groups])

    def values(places: Any) -> pa.Array:
        if as_dictionary:  # Its entries are out of order, and most row groups use few of them.
            indices = pa.array((places + 50) % len(pool), pa.int32(), mask=places == NULL)
            return pa.DictionaryArray.from_arrays(indices, pool.take(np.roll(np.arange(len(pool)), 50)))
        return pool.take(pa.array(places, mask=places == NULL))

    # A null struct hides a value that is not null, and that no row near it has.
    structs = pa.StructArray.from_arrays([values(np.where(orphans, 1, places))], ["x"], mask=pa.array(orphans))
    lengths = np.where(orphans, 0, np.resize([2, 0, 1, 1], len(places)))
    offsets = pa.array(np.append(0, lengths.cumsum()), pa.int32())
    items = np.repeat(np.arange(len(places)), lengths)
    return {
        name: values(places),
        f"struct_{name}": structs,
        f"list_{name}": pa.ListArray.from_arrays(offsets, values(places[items]), mask=pa.array(orphans)),
        f"structs_{name}": pa.ListArray.from_arrays(offsets, structs.take(np.maximum(items - 1, 0))),
    }


class Geometry(pa.ExtensionType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return b"{}"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> "Geometry":
        return cls()


def geometries() -> pa.Array:
    points = [struct.pack("<BIdd", 1, 1, n - 100, n % 80) for n in range(POOL // 2)]
    lines = [struct.pack("<BII4d", 1, 2, 2, n, -n / 2, n + 9, 3) for n in range(POOL // 2)]
    empty = struct.pack("<BIdd", 1, 1, np.nan, np.nan)
    return Geometry().wrap_array(nestings("wkb", pa.array([*points, *lines, empty]), False)["wkb"])


def table(source: str, lacks: list[str]) -> pa.Table:
    """Return the table "dense", "dictionaries" or "geometries", without the types and nestings in lacks."""
    columns = {"geometry": geometries()} if source == "geometries" else {}
    for name, pool in pools().items():
        if name not in lacks and (source == "dense" or source == "dictionaries" and name != "bool"):
            columns |= nestings(name, pool, source == "dictionaries")
    columns = {name: column for name, column in columns.items() if name.split("_")[0] not in lacks}
    ids = pa.array(np.arange(len(next(iter(columns.values())))))
    return pa.table({"id": ids} | columns)


def save(stem: str, source: str, lacks: list[str]) -> None:
    """Save a table as an Arrow stream, and as a plain Parquet file for the writers that take no Arrow."""
    whole = table(source, lacks)
    streams.save(pa.Table.from_batches(whole.to_batches(GROUP_ROWS)), stem + ".arrows")
    if source != "dictionaries":
        pq.write_table(whole, stem + ".parquet", row_group_size=GROUP_ROWS, write_statistics=False, store_schema=False)
