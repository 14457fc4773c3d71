"""Notice another table below the first, whose figures must not be added to the first's."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

from sqlglot import exp

from chartq_acquisition.drafts import option
from chartq_acquisition.grids.cells import Row, column_looks, filled, look, shown
from chartq_acquisition.grids.header import Header, names_columns
from chartq_acquisition.workbench import Workbench, array
from chartq_core.errors import Invalid
from chartq_core.sql.trees import sql

_TYPED = ("number", "date")
_MOST_GAPS = 200
_ROWS_AFTER_GAP = 12
_COMPARED_COLUMNS = 24
_AFTER_GAPS = """
WITH blanks AS (SELECT file_row_number AS gap FROM $table WHERE blank),
gaps AS (SELECT gap FROM blanks WHERE gap + 1 NOT IN (SELECT gap FROM blanks)
    ORDER BY gap DESC LIMIT $most),
wanted AS (SELECT gap, unnest(range(gap + 1, gap + 1 + $count)) AS place FROM gaps)
SELECT list($cells ORDER BY place) FROM wanted JOIN $table ON file_row_number = place
GROUP BY gap ORDER BY gap"""


def refuse_second_table(
    bench: Workbench, table: exp.Expr, cells: Sequence[exp.Expr], header: Header
) -> None:
    query = sql(
        _AFTER_GAPS,
        table=table,
        cells=array([*cells[:_COMPARED_COLUMNS], sql("extra")]),
        most=_MOST_GAPS,
        count=_ROWS_AFTER_GAP,
    )
    for (found,) in bench.rows(query):
        rows = [[text or "" for text in row] for row in found]
        if _starts_table(rows, header):
            raise Invalid(
                "several_tables",
                f"A second table starts below the first, at the row {shown(rows[0])}. Give each "
                "table a sheet or file of its own. If the rows are all one table, use "
                f"{option('keepRows', 'true')}.",
            )


def _starts_table(rows: list[Row], header: Header) -> bool:
    """Whether the rows after a gap are perhaps a title, and then names above rows of data."""
    block = list(takewhile(any, dropwhile(lambda row: len(filled(row)) < 2, rows)))
    if len(block) < 2:
        return False
    names, *body = block
    own, first = filled(names[:-1]), filled(header.names[:_COMPARED_COLUMNS])
    if own == first and not names[-1]:
        # Without a title of its own, it goes on with the first table.
        return names is not rows[0]
    figures = [text for text in own if look(text) == "number"]
    # A row of data may rise by chance, but seldom in steps of one from a year.
    years = all(re.fullmatch(r"\d{4}", text) for text in figures) and all(
        int(b) - int(a) == 1 for a, b in pairwise(figures)
    )
    if not years or not names_columns(names, body):
        return False
    others = [*body, *(row for row in header.body if filled(row)[: len(own)] != own)]
    if any(
        text and text == other for row in others for text, other in zip(names, row, strict=False)
    ):
        # A label that other rows have too is a value, not a name.
        return False
    above = list(takewhile(lambda row: filled(row)[: len(own)] != own, header.body))
    typed = zip(names, column_looks(body, len(names)), column_looks(above, len(names)), strict=True)
    # Some name heads figures, or words where the first table has figures.
    headed = any(
        look(text) != "empty" and (now in _TYPED or (now == "text" and before in _TYPED))
        for text, now, before in typed
    )
    return headed or bool(set(own) & set(first))
