"""Parquet."""

from functools import partial

from chartq_acquisition.columns.typed import typed_draft
from chartq_acquisition.drafts import Draft, Entry, Found
from chartq_acquisition.workbench import Workbench, parquet
from chartq_core.contracts.packages import ReadOptions
from chartq_core.sql.trees import sql


def parquet_tables(bench: Workbench, entry: Entry) -> list[Found]:
    return [Found(entry.stem, entry.name, partial(_draft, bench, entry))]


def _draft(bench: Workbench, entry: Entry, _options: ReadOptions) -> Draft:
    # A constant column takes no room, so each value counts for at least a byte.
    query = (
        "SELECT coalesce(sum(greatest(total_uncompressed_size, num_values)), 0), "
        "coalesce(max(total_uncompressed_size // greatest(num_values, 1)), 0) "
        "FROM parquet_metadata($path)"
    )
    ((size, widest),) = bench.rows(sql(query, path=str(entry.path)))
    bench.unpacked(max(0, size - entry.path.stat().st_size))
    return typed_draft(bench, parquet(entry.path), 2 * widest)
