"""What pyarrow finds in the folder of a service."""


def count_offsets(folder: str, bound: int) -> dict[str, int]:
    import pyarrow.dataset as ds

    offsets = ds.dataset(folder, partitioning="hive").to_table()["offset"]
    distinct = offsets.unique().to_numpy()
    return {"Rows": len(offsets), "Distinct": len(distinct), "Below": int((distinct < bound).sum())}
