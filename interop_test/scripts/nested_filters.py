"""Random filters on lists and maps, and the rows that DuckDB finds for them."""

import random
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 3000
WORDS = ["ant", "Ant", "bee", "Bär", "bärin", "cat", "", "50%", "ΣΟΦΙΑ"]
ITEM = pa.struct([("sku", pa.string()), ("n", pa.int32()), ("sizes", pa.list_(pa.int64()))])
SCHEMA = pa.schema([
    ("id", pa.int64()), ("name", pa.string()), ("tags", pa.list_(pa.string())), ("items", pa.list_(ITEM)),
    ("attrs", pa.map_(pa.string(), pa.int64())),
])


def make_table(rng: random.Random) -> Any:
    """Numbers drift with the row, and some stretches are all null or empty, so that statistics prune."""

    def row(i: int) -> dict[str, Any]:
        nulls, most = [(0.1, 3), (0.0, 2), (1.0, 0), (0.5, 1), (0.0, 0)][i // 130 % 5]

        def maybe(value: Any) -> Any:
            return None if rng.random() < nulls else value

        def some(make: Any) -> Any:
            return maybe([maybe(make()) for _ in range(rng.randint(0, most))])

        def word() -> str:
            return WORDS[(i // 400 + rng.randrange(3)) % len(WORDS)]

        def number() -> int:
            return i // 100 + rng.randrange(3)

        return {
            "id": i, "name": maybe(word()), "tags": some(word),
            "items": some(lambda: {"sku": maybe(word()), "n": maybe(number()), "sizes": some(number)}),
            "attrs": maybe({word(): maybe(number()) for _ in range(most)}),
        }

    return pa.Table.from_pylist([row(i) for i in range(ROWS)], SCHEMA)


def make_filter(rng: random.Random, depth: int, item: str = "") -> tuple[str, str]:
    """Return one as Chevron and as DuckDB spell it. In a list, DuckDB calls the item by a name."""
    if depth and rng.random() < 0.6:
        (a, x), (b, y) = (make_filter(rng, depth - 1, item) for _ in range(2))
        form = rng.choice(["({}) and ({})", "({}) or ({})", "not ({})"])
        return form.format(a, b), form.format(x, y)
    word, number = f"'{rng.choice(WORDS)}'", rng.randrange(ROWS // 100)
    on_number = rng.choice([f"= {number}", f"!= {number}", f"< {number}", f"in ({number}, 7)", "is null"])
    on_text = rng.choice([f"= {word}", f">= {word}", f"ilike {word}", "ilike '%Ä%'", "like 'b%'", "is null"])
    negation, pattern = rng.choice(["", "not "]), rng.choice(["'^b'", "'t$'", "'^[Aa]n'", "'(?i)^BÄ'"])
    if item:
        return rng.choice([
            (f"n {on_number}", f"{item}.n {on_number}"),
            (f"sku {on_text}", f"{item}.sku {on_text}"),
            (f"{number} {negation}in sizes", f"{number} {negation}in {item}.sizes"),
        ])
    ours, theirs = make_filter(rng, 2, "x")
    alike = [f"attrs[{word}] {on_number}", f"name {on_text}"]
    if word != "''":  # DuckDB 1.5 finds empty text in every list, as it would in text.
        alike += [f"{word} {negation}in tags", f"{word} in attrs"]
    return rng.choice([
        *((text, text) for text in alike),
        (f"name ~ {pattern}", f"regexp_matches(name, {pattern})"),
        (f"any(tags, item {on_text})", f"len(list_filter(tags, lambda x: x {on_text})) > 0"),
        *2 * [(f"any(items, {ours})", f"len(list_filter(items, lambda x: {theirs})) > 0")],
    ])


def write_cases(folder: str, count: int) -> dict[str, list[int]]:
    """Write one table as three writers do, and return the ids that pass each of some filters."""
    rng = random.Random(1)
    table = make_table(rng)
    pq.write_table(table, f"{folder}/pyarrow.parquet", row_group_size=500, max_rows_per_page=50, write_page_index=True)
    with duckdb.connect() as db:
        db.register("source", table)
        db.execute("create table t as from source")
        db.table("t").write_parquet(f"{folder}/duckdb.parquet", row_group_size=2048)
        mapless = pl.DataFrame(table.drop_columns("attrs"))
        mapless.write_parquet(f"{folder}/polars.parquet", row_group_size=400, data_page_size=300)
        return {
            ours: [i for (i,) in db.sql(f"select id from t where {theirs} order by id").fetchall()]
            for ours, theirs in (make_filter(rng, 2) for _ in range(count))
        }
