"""Polars' enums, whose values are listed in their fields' metadata."""

import polars as pl


def write(path: str, values: list[str]) -> None:
    enum = pl.Enum(values)
    pl.DataFrame({
        "e": pl.Series(values, dtype=enum),
        "l": pl.Series([[value] for value in values], dtype=pl.List(enum)),
        "s": pl.Series([{"x": value} for value in values], dtype=pl.Struct({"x": enum})),
    }).write_parquet(path)


def read(path: str) -> list[str]:
    """Return the kind of type, and then each row's three values."""
    frame = pl.read_ipc_stream(path) if path.endswith(".arrows") else pl.read_parquet(path)
    return [type(frame["e"].dtype).__name__, *(f"{e} {items[0]} {s['x']}" for e, items, s in frame.rows())]
