"""Files that bend the format, and what the peers make of them."""

import duckdb_engine
import streams

ARRAYS = """
select i as id,
    if(i % 3 = 0, null, [i, null, 2])::bigint[3] as flat,
    if(i % 5 = 0, null, [if(i % 2 = 0, null, ['a', i::text]), ['b', null]])::text[2][2] as twice,
    if(i % 7 = 0, null, [[], if(i % 2 = 0, null, [true, false, null])])::boolean[][2] as of_lists,
    if(i % 4 = 0, [], [null, [i, 1], null])::double[2][] as in_list,
    if(i % 3 = 1, null, [{'x': i, 'y': ['c']}, null])::struct(x int, y text[1])[2] as of_structs,
    if(i % 4 = 1, null, {'a': if(i % 2 = 0, null, [i, i]), 'b': i})::struct(a int[2], b int) as in_struct,
    if(i % 6 = 0, null, map {'a': [i, 1], 'b': null})::map(text, int[2]) as in_map,
    if(i % 500 = 1, range(5000), null)::smallint[5000] as long
from range(600) as numbers(i)
"""


def write_arrays(out: str, version: str) -> None:
    duckdb_engine.DB.execute(f"copy ({ARRAYS}) to $out (format parquet, parquet_version {version})", {"out": out})


def names(path: str) -> list[str]:
    """Return a stream's column names and metadata keys, once pyarrow has read all of it."""
    table = streams.load(path)
    table.validate(full=True)
    table.to_pylist()
    return [*table.column_names, *(key.decode() for key in table.schema.metadata)]
