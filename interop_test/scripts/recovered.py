"""What pyarrow finds in a file that was recovered after its writer was killed."""

import pyarrow.parquet as pq


def counts_up(path: str) -> int:
    """Return the number of rows, which must be numbered from 0 in both of their columns."""
    table = pq.read_table(path, page_checksum_verification=True)
    numbers = range(len(table))
    if table["id"].to_pylist() != list(numbers) or table["text"].to_pylist() != [f"row {n}" for n in numbers]:
        raise ValueError(f"{path} does not hold each row once, in order")
    return len(table)
