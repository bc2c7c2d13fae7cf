"""pandas frames, whose indexes and types live in a file's metadata."""

import pandas as pd
import pyarrow as pa

ROWS = 300


def columns() -> pd.DataFrame:
    rows = range(ROWS)
    return pd.DataFrame({
        "size": pd.Categorical([["large", "small", None][i // 40 % 3] for i in rows],
                               categories=["small", "unused", "large"], ordered=True),
        "count": pd.array([None if i % 4 == 0 else (1 << 60) + i for i in rows], "Int64"),
        "tiny": pd.array([None if i % 5 == 0 else i % 256 for i in rows], "UInt8"),
        "maybe": pd.array([[True, False, None][i % 3] for i in rows], "boolean"),
        "ratio": [i / 7 if i % 9 else float("nan") for i in rows],
        "name": [f"row {i % 10}" if i % 6 else None for i in rows],
        "when": pd.date_range("2024-03-30", periods=ROWS, freq="h", tz="Europe/Paris", unit="ns"),
        "took": pd.to_timedelta(list(rows), unit="ms"),
        "month": pd.period_range("2000-01", periods=ROWS, freq="M"),
        "span": pd.interval_range(0, ROWS),
    })


FRAMES = {
    "range index": lambda: columns().set_axis(pd.RangeIndex(10, 10 + 2 * ROWS, 2, name="step")),
    "unnamed index": lambda: columns().set_axis([f"key {i}" for i in range(ROWS)]),
    "two-level index": lambda: columns().set_index(["size", "when"]),
    "no rows": lambda: columns().set_index("name").iloc[:0],
}


def names() -> list[str]:
    return list(FRAMES)


def write(name: str, path: str) -> None:
    FRAMES[name]().to_parquet(path, row_group_size=100)


def assert_same(want_path: str, got_path: str) -> None:
    pd.testing.assert_frame_equal(pd.read_parquet(got_path), pd.read_parquet(want_path),
                                  check_exact=True, check_index_type=True)


def assert_part(whole_path: str, part_path: str, names: list[str], offset: int) -> None:
    """Check that some columns kept their dtypes, and that those of the index are still its levels."""
    whole, part = pd.read_parquet(whole_path), pd.read_parquet(part_path)
    levels = [name for name in whole.index.names if name in names]
    want = whole.reset_index()[names].iloc[offset:].reset_index(drop=True)
    pd.testing.assert_frame_equal(part, want.set_index(levels) if levels else want, check_exact=True)


def write_numbers(path: str, value: int, bits: int) -> None:
    dtypes = [f"int{bits}", f"Int{bits}", f"Float{bits}", f"int{bits}[pyarrow]"]
    pd.DataFrame({f"c{i}": pd.Series([value], dtype=dtype) for i, dtype in enumerate(dtypes)}).to_parquet(path)


def assert_merged(paths: list[str], merged_path: str) -> None:
    want = pd.concat([pd.read_parquet(path) for path in paths], ignore_index=True)
    pd.testing.assert_frame_equal(pd.read_parquet(merged_path), want, check_exact=True)


def write_units(path: str, fine: bool) -> None:
    """Write dtypes that name a unit. The fine ones have values that the others cannot hold."""
    types = ([pa.duration("ns"), pa.time64("us"), pa.timestamp("ms"), pa.timestamp("ns", "Europe/Paris")] if fine else
             [pa.duration("s"), pa.time32("ms"), pa.timestamp("s"), pa.timestamp("us", "Europe/Paris")])
    frame = pd.DataFrame({f"c{i}": pd.arrays.ArrowExtensionArray(pa.array([1], t)) for i, t in enumerate(types)})
    frame["big"] = pd.Series([None], dtype="Int64") if fine else pd.Series([(1 << 60) + 1])
    frame["flag"] = pd.Series([None], dtype="boolean") if fine else pd.Series([True])
    if fine:
        frame["more"] = pd.Series([(1 << 60) + 1], dtype="Int64")
    frame.to_parquet(path)


def assert_merged_units(paths: list[str], merged_path: str) -> None:
    coarse, fine = (pd.read_parquet(path) for path in paths)
    want = pd.concat([coarse.reindex(columns=fine.columns).astype(fine.dtypes), fine], ignore_index=True)
    pd.testing.assert_frame_equal(pd.read_parquet(merged_path), want, check_exact=True)


def spans(path: str) -> list[dict[str, int]]:
    return list(pd.read_parquet(path)["span"])
