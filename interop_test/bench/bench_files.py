"""The benchmark's files.

The data is synthetic and seeded. Each file imitates one kind of table that
people keep in Parquet, written by pyarrow with the options usual for that kind.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.random import Generator
from numpy.typing import NDArray

type Builder = Callable[[Generator, int], pa.Table]

YEAR_2024_US = 1_704_067_200_000_000


def with_nulls(rng: Generator, values: Any, share: float) -> pa.Array:
    return pa.array(values, mask=rng.random(len(values)) < share)


def pick(rng: Generator, words: list[str], n: int, skew: float = 1.0) -> pa.Array:
    weights = 1 / np.arange(1, len(words) + 1) ** skew
    return pa.array(words).take(rng.choice(len(words), n, p=weights / weights.sum()))


def vocabulary(rng: Generator, n: int) -> list[str]:
    letters = list("etaoinshrdlucmfwyp")
    return ["".join(rng.choice(letters, rng.integers(3, 10))) for _ in range(n)]


def sentences(rng: Generator, words: list[str], n: int, length: int, separator: str = " ") -> pa.Array:
    return pc.binary_join_element_wise(*[pick(rng, words, n) for _ in range(length)], separator)


def cents(values: NDArray[np.int64]) -> pa.Array:
    """Whole cents as decimal(15, 2)."""
    words = np.zeros((len(values), 2), np.int64)
    words[:, 0] = values
    return pa.Array.from_buffers(pa.decimal128(15, 2), len(values), [None, pa.py_buffer(words)])


def offsets(rng: Generator, n: int, longest: int) -> NDArray[np.int32]:
    return np.concatenate([[0], np.cumsum(rng.integers(0, longest + 1, n))]).astype(np.int32)


def trips(rng: Generator, n: int) -> pa.Table:
    """Taxi rides: timestamps, small codes, money, a few nulls."""
    start = YEAR_2024_US + np.cumsum(rng.integers(0, 3, n)) * 1_000_000
    miles = np.round(rng.lognormal(0.6, 0.9, n), 2)
    fare = np.round(3 + miles * 3.5, 1)
    tip = np.round(fare * rng.choice([0, 0.15, 0.2, 0.25], n), 2)
    return pa.table({
        "vendor": rng.integers(1, 3, n, dtype=np.int32),
        "pickup": pa.array(start, pa.timestamp("us")),
        "dropoff": pa.array(start + rng.integers(60, 3600, n) * 1_000_000, pa.timestamp("us")),
        "passengers": with_nulls(rng, rng.geometric(0.7, n), 0.05),
        "miles": miles,
        "rate": with_nulls(rng, rng.geometric(0.9, n), 0.05),
        "stored": pick(rng, ["N", "Y"], n, 7),
        "from_zone": rng.integers(1, 266, n, dtype=np.int32),
        "to_zone": rng.integers(1, 266, n, dtype=np.int32),
        "payment": rng.geometric(0.75, n),
        "fare": fare,
        "extra": rng.choice([0, 1, 2.5, 3.5], n),
        "tip": tip,
        "tolls": rng.choice([0, 6.94], n, p=[0.93, 0.07]),
        "total": np.round(fare + tip + 1.5, 2),
        "surcharge": with_nulls(rng, rng.choice([0, 2.5], n, p=[0.1, 0.9]), 0.05),
    })


def orders(rng: Generator, n: int) -> pa.Table:
    """A warehouse fact table: keys, decimals, dates, flags, a comment."""
    shipped = rng.integers(8036, 10562, n, dtype=np.int32)
    return pa.table({
        "order": np.cumsum(rng.random(n) < 0.25),
        "part": rng.integers(1, 200_000, n),
        "supplier": rng.integers(1, 10_000, n),
        "line": rng.integers(1, 8, n, dtype=np.int32),
        "quantity": cents(rng.integers(1, 51, n) * 100),
        "price": cents(rng.integers(90_000, 10_000_000, n)),
        "discount": cents(rng.integers(0, 11, n)),
        "flag": pick(rng, ["N", "R", "A"], n),
        "shipped": pa.array(shipped, pa.date32()),
        "received": pa.array(shipped + rng.integers(1, 31, n, dtype=np.int32), pa.date32()),
        "mode": pick(rng, ["AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "COURIER"], n, 0),
        "comment": sentences(rng, vocabulary(rng, 400), n, 4),
    })


def logs(rng: Generator, n: int) -> pa.Table:
    """Request logs: mostly text, some of it unique."""
    words = vocabulary(rng, 5000) + ["naïve", "größe", "東京"]
    return pa.table({
        "at": pa.array(YEAR_2024_US + np.cumsum(rng.integers(0, 5000, n)), pa.timestamp("us", "UTC")),
        "request": pa.array([rng.bytes(16).hex() for _ in range(n)]),
        "host": pick(rng, [f"web-{i:03}" for i in range(200)], n),
        "level": pick(rng, ["info", "debug", "warn", "error"], n, 2),
        "path": sentences(rng, words, n, 3, "/"),
        "message": sentences(rng, words, n, 10),
        "status": rng.choice([200, 304, 404, 500], n, p=[0.9, 0.05, 0.04, 0.01]).astype(np.int16),
    })


def events(rng: Generator, n: int) -> pa.Table:
    """Nested records: a struct, a list of structs, a map, a vector."""
    words = vocabulary(rng, 1000)
    items, tags = offsets(rng, n, 6), offsets(rng, n, 4)
    item = pa.StructArray.from_arrays(
        [pick(rng, words, items[-1]), with_nulls(rng, rng.integers(1, 20, items[-1]), 0.1),
         pa.array(np.round(rng.random(items[-1]) * 100, 2))], ["sku", "count", "price"])
    return pa.table({
        "id": np.arange(n),
        "user": pa.StructArray.from_arrays(
            [pa.array(rng.integers(0, 1 << 40, n)), pick(rng, words[:50], n)], ["id", "country"],
            mask=pa.array(rng.random(n) < 0.1)),
        "items": pa.ListArray.from_arrays(items, item),
        "tags": pa.MapArray.from_arrays(tags, pick(rng, words[:20], tags[-1]), pick(rng, words, tags[-1])),
        "vector": pa.ListArray.from_arrays(
            np.arange(n + 1, dtype=np.int32) * 16, rng.random(n * 16, np.float32)),
    })


def sensors(rng: Generator, n: int) -> pa.Table:
    """Numbers with scattered nulls."""
    return pa.table({
        "at": YEAR_2024_US + np.cumsum(rng.integers(900, 1100, n)),
        "counter": np.cumsum(rng.integers(0, 50, n)).astype(np.int32),
        "reading": with_nulls(rng, rng.normal(20, 5, n), 0.2),
        "voltage": with_nulls(rng, rng.random(n, np.float32), 0.02),
        "ok": with_nulls(rng, rng.random(n) < 0.97, 0.01),
    })


def wide(rng: Generator, n: int) -> pa.Table:
    """A feature table whose footer is the cost."""
    return pa.table({f"f{i:04}": rng.random(n, np.float32) for i in range(5000)})


def comments(rng: Generator, n: int) -> pa.Table:
    """One column of text."""
    return pa.table({"comment": sentences(rng, vocabulary(rng, 400), n, 4)})


def counts(columns: int) -> Builder:
    """Columns that are all alike, for measuring growth."""
    return lambda rng, n: pa.table({f"c{i}": with_nulls(rng, rng.integers(0, 200, n), 0.1) for i in range(columns)})


def zeros(_rng: Generator, n: int) -> pa.Table:
    """A column that compresses to nearly nothing."""
    return pa.table({"zero": np.zeros(n, np.int64)})


ONE_GROUP = 1 << 26
DELTA = {"at": "DELTA_BINARY_PACKED", "counter": "DELTA_BINARY_PACKED",
         "reading": "BYTE_STREAM_SPLIT", "voltage": "BYTE_STREAM_SPLIT"}

# name: (table, rows at scale 1, pyarrow's write options)
FILES: dict[str, tuple[Builder, int, dict[str, Any]]] = {
    "trips": (trips, 3_000_000, dict(compression="zstd", write_page_index=True)),
    "orders": (orders, 3_000_000, dict(compression="snappy", write_page_index=True)),
    "logs": (logs, 1_000_000, dict(compression="zstd", row_group_size=250_000)),
    "events": (events, 1_000_000, dict(compression="snappy", row_group_size=250_000)),
    "plain": (sensors, 8_000_000, dict(compression="none", use_dictionary=False)),
    "delta": (sensors, 8_000_000, dict(compression="none", use_dictionary=False,
                                       column_encoding=DELTA, data_page_version="2.0")),
    "wide": (wide, 2000, dict(compression="snappy", row_group_size=100)),
    "one_group": (trips, 3_000_000, dict(compression="zstd", row_group_size=ONE_GROUP)),
    "one_column": (comments, 8_000_000, dict(compression="snappy")),
    "large_group": (sensors, 4_800_000, dict(compression="none", use_dictionary=False, row_group_size=ONE_GROUP)),
    "large_group_x10": (sensors, 48_000_000, dict(compression="none", use_dictionary=False, row_group_size=ONE_GROUP)),
    "small": (counts(8), 500, {}),
    "expanding": (zeros, 8 << 20, dict(compression="zstd", use_dictionary=False, row_group_size=ONE_GROUP,
                                       data_page_size=1 << 27, max_rows_per_page=ONE_GROUP)),
    "rows": (counts(8), 1_000_000, dict(row_group_size=ONE_GROUP)),
    "rows_x10": (counts(8), 10_000_000, dict(row_group_size=ONE_GROUP)),
    "groups": (counts(8), 500_000, dict(row_group_size=1000)),
    "groups_x10": (counts(8), 5_000_000, dict(row_group_size=1000)),
    "columns": (counts(1000), 5000, {}),
    "columns_x10": (counts(10_000), 5000, {}),
}


def ensure(directory: str, name: str, scale: float, seed: int) -> str:
    """Return the path of a file, which is written unless an earlier run left it."""
    path = Path(directory, f"seed-{seed}-scale-{scale}", f"{name}.parquet")
    if not path.exists():
        build, rows, options = FILES[name]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        pq.write_table(build(np.random.default_rng(seed), max(1, int(rows * scale))), partial, **options)
        partial.rename(path)
    return str(path)
