"""The benchmark's tables. They are synthetic and seeded, and each imitates one kind that people keep in Parquet."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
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
    # Successive keys from a random start, so that no map repeats one.
    keys = pa.array(words).take((np.repeat(rng.integers(0, 20, n), np.diff(tags)) + np.arange(tags[-1])) % 20)
    return pa.table({
        "id": np.arange(n),
        "user": pa.StructArray.from_arrays(
            [pa.array(rng.integers(0, 1 << 40, n)), pick(rng, words[:50], n)], ["id", "country"],
            mask=pa.array(rng.random(n) < 0.1)),
        "items": pa.ListArray.from_arrays(items, item),
        "tags": pa.MapArray.from_arrays(tags, keys, pick(rng, words, tags[-1])),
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


def blobs(rng: Generator, n: int) -> pa.Table:
    """Images: about 50 KB each, and compressed already."""
    images = [rng.bytes(size) for size in rng.integers(30_000, 70_000, n)]
    return pa.table({"id": np.arange(n), "image": pa.array(images)})


def documents(rng: Generator, n: int) -> pa.Table:
    """A text corpus: about 3 KB each."""
    words = vocabulary(rng, 30_000) + ["naïve", "größe", "東京"]
    bounds = np.concatenate([[0], np.cumsum(rng.integers(100, 760, n))]).astype(np.int32)
    text = pc.binary_join(pa.ListArray.from_arrays(bounds, pick(rng, words, bounds[-1])), " ")
    return pa.table({"id": np.arange(n), "url": sentences(rng, words, n, 4, "/"), "text": text, "score": rng.random(n)})


def web(rng: Generator, n: int) -> pa.Table:
    """Page views in 100 columns: flags, small codes, hashes, and text that is often empty."""
    words = vocabulary(rng, 3000)
    kinds: list[Callable[[], Any]] = [
        lambda: (rng.random(n) < 0.05).astype(np.int16),
        lambda: np.repeat(rng.integers(0, 2000, n // 8 + 1), 8)[:n].astype(np.int16),
        lambda: rng.geometric(0.3, n).astype(np.int16),
        lambda: (rng.random(n) < 0.5).astype(np.int8),
        lambda: rng.zipf(1.5, n).astype(np.int32),
        lambda: np.repeat(rng.integers(0, 1 << 31, n // 16 + 1), 16)[:n].astype(np.int32),
        lambda: np.zeros(n, np.int32),
        lambda: np.repeat(rng.integers(0, 1 << 62, n // 4 + 1), 4)[:n],
        lambda: pick(rng, ["", *words[:100]], n, 3),
        lambda: pc.if_else(rng.random(n) < 0.3, sentences(rng, words, n, 5, "/"), ""),
    ]
    return pa.table({f"c{i:02}": kinds[i % len(kinds)]() for i in range(100)})


def embeddings(rng: Generator, n: int) -> pa.Table:
    """Vectors of 768 floats."""
    return pa.table({"id": np.arange(n),
                     "vector": pa.FixedSizeListArray.from_arrays(rng.standard_normal(n * 768, np.float32), 768)})


def sparse(rng: Generator, n: int) -> pa.Table:
    """Attributes that 90% to 99.9% of the rows lack."""
    words = vocabulary(rng, 2000)
    kinds: list[Callable[[], pa.Array]] = [
        lambda: pa.array(rng.integers(0, 1000, n)), lambda: pa.array(rng.random(n)), lambda: pick(rng, words, n),
        lambda: pa.array(rng.random(n) < 0.5)]
    return pa.table({f"a{i:02}": pc.if_else(rng.random(n) < (0.1, 0.01, 0.001)[i % 3], kinds[i % 4](), None)
                     for i in range(36)})


def keys(rng: Generator, n: int) -> pa.Table:
    """An index of objects: sorted paths, UUIDs and sizes."""
    uuids = pa.Array.from_buffers(pa.binary(16), n, [None, pa.py_buffer(rng.bytes(16 * n))])
    return pa.table({"path": sentences(rng, vocabulary(rng, 300), n, 5, "/").sort(), "uuid": uuids,
                     "size": rng.zipf(1.3, n) % (1 << 40), "deleted": rng.random(n) < 0.01})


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
