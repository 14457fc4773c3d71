"""Copy the rows below a header into Parquet, as text, so that later passes are quick."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from chartq_acquisition.drafts import cell
from chartq_acquisition.workbench import Workbench, array
from chartq_core.errors import TooLarge
from chartq_core.sql.trees import literal, name, named, sql

LONGEST_ROW = 4 * 2**20

# An empty cell stays '', so that null means the row ended early.
_READ = """read_csv($path, auto_detect = false, header = false, compression = 'none',
    hive_partitioning = false, delim = $delimiter, quote = '"', escape = '"', new_line = '\\n',
    strict_mode = true, null_padding = true, nullstr = chr(10), allow_quoted_nulls = false,
    parallel = $parallel, max_line_size = $longest, buffer_size = $buffer, columns = $columns)"""
# Only the odd rows are tidied, and as one list, which keeps the plan small for a wide table.
_STAGE = r"""
WITH joined AS (SELECT *, concat_ws(chr(31), $written) AS written FROM $rows),
tidied AS (SELECT *, CASE WHEN regexp_matches(written, '(^|\x1f)\s|\s(\x1f|$)|[^\x01-\x7f]')
    THEN list_transform($listed, lambda t: nullif(nfc_normalize(trim(
        regexp_replace(t, '[\x{a0}\x{2009}\x{202f}]', ' ', 'g'), $spaces || chr(0))), ''))
    END AS tidy FROM joined),
compared AS (SELECT *, replace(written, chr(31), '') AS before,
    list_aggregate(tidy, 'string_agg', '') AS after FROM tidied)
SELECT $cells, nullif(trim(extra), '') AS extra, $last IS NULL AS short,
    (before = '' OR (tidy IS NOT NULL AND after IS NULL)) AND coalesce(trim(extra), '') = ''
        AS blank,
    after <> before AS changed
FROM compared"""
_CELL = "CASE WHEN tidy IS NOT NULL THEN list_extract(tidy, $n) WHEN $cell <> '' THEN $cell END"


@dataclass(frozen=True)
class Staged:
    source: exp.Expr
    """Has the cells, `extra` for what lay beyond them, the flags `blank`, `short` and `changed`,
    and `file_row_number`."""
    rows: int
    row_bytes: int


def stage(bench: Workbench, body: Path, width: int, delimiter: str, parallel: bool) -> Staged:
    """DuckDB cannot pad short rows in parallel when cells hold line breaks."""
    cells = [cell(place) for place in range(width)]
    fields = [*(c.name for c in cells), "extra"]
    rows = sql(
        _READ,
        path=str(body),
        delimiter=delimiter,
        parallel=parallel,
        longest=LONGEST_ROW,
        buffer=4 * LONGEST_ROW,
        columns=exp.Struct(
            expressions=[
                exp.PropertyEQ(this=name(f), expression=literal("VARCHAR")) for f in fields
            ]
        ),
    )
    query = sql(
        _STAGE,
        rows=rows,
        written=cells,
        listed=array(cells),
        spaces=" \t\n\r\u200b\u3000\ufeff",
        cells=[named(sql(_CELL, cell=c, n=n), c.name) for n, c in enumerate(cells, 1)],
        last=cells[-1],
    )
    with body.open("rb") as file:
        start = file.read(2**20)
    row_bytes = 16 * width + len(start) // (start.count(b"\n") + 1)
    target = bench.new_file(".parquet")
    count = bench.write(query, target, row_bytes)
    source = sql(
        "read_parquet($path, hive_partitioning = false, file_row_number = true)", path=str(target)
    )
    return Staged(source, count, row_bytes)


def stage_rows(bench: Workbench, rows: Iterable[Sequence[object]], width: int) -> Staged:
    """For rows that another library has already split into cells."""
    body = bench.new_file()
    with body.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for count, row in enumerate(rows):
            extra = ", ".join(str(text) for text in row[width:] if str(text).strip())
            size = writer.writerow([*row[:width], extra] if extra else row[:width] or [""])
            if size > LONGEST_ROW // 4 and len(str(row).encode()) > LONGEST_ROW:
                raise TooLarge("row_too_long", f"A row is longer than {LONGEST_ROW:,} bytes.")
            if count % 10_000 == 0:
                bench.limit_bytes(file.tell())
                bench.advance(0)
    try:
        return stage(bench, body, width, ",", parallel=False)
    finally:
        body.unlink()
