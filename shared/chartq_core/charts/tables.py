"""What templates that return a table share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson
from sqlglot import exp

from chartq_core.charts.budgets import MAX_DATA_BYTES
from chartq_core.charts.drawing import Drawing, Page, Result
from chartq_core.charts.outputs import Output, free_name
from chartq_core.sql.trees import select


def under_names(outputs: Sequence[Output], names: Sequence[str]) -> list[Output]:
    """No renderer reads a table's headers as fields, so they can be exactly as given."""
    chosen: list[Output] = []
    for output, wanted in zip(outputs, names, strict=True):
        chosen.append(replace(output, name=free_name(wanted, (done.name for done in chosen))))
    return chosen


def stacked(queries: Sequence[exp.Query]) -> exp.Query:
    """The rows of all the queries."""
    return exp.union(*queries, distinct=False, copy=False) if queries[1:] else queries[0]


def paged(
    on: Drawing,
    source: exp.Identifier,
    outputs: list[Output],
    order: list[exp.Expr],
    limit: int | None = None,
    total: int | None = None,
) -> tuple[Result, str]:
    """One page of the first `limit` rows, and a sentence that says how many there are in all.

    They are counted unless `total` is given.
    """
    page = on.page
    if limit is not None:
        page = Page(page.offset, max(0, min(page.size, limit - page.offset)))
    result = on.result(source, outputs, order, page)
    if result.rows is None:
        on.note(f"The query returns at most {page.size:,} rows.")
        return result, "A table."
    if on.page.size <= Page().size:
        _cut_long_text(on, result.rows)
    shown = len(result.rows)
    if shown < page.size and not page.offset:
        return result, f"A table of {shown:,} {'row' if shown == 1 else 'rows'}."
    if total is None:
        [[total]] = on.probe(select("SELECT COUNT(*) FROM $source", source=source)) or [[0]]
    extent = f"Rows {page.offset + 1:,} to {page.offset + shown:,}" if shown else "None"
    sentence = f"{extent} of {total:,} are shown."
    if shown < total:
        on.note(sentence)
    return result, f"A table. {sentence}"


def _cut_long_text(on: Drawing, rows: list[list[Any]]) -> None:
    if len(orjson.dumps(rows)) <= MAX_DATA_BYTES:
        return
    places = [(row, at) for row in rows for at, value in enumerate(row) if isinstance(value, str)]
    # A character takes up to four bytes.
    longest = max(8, MAX_DATA_BYTES // (5 * len(places) or 1))
    for row, at in places:
        if len(row[at]) > longest:
            row[at] = f"{row[at][:longest]}…"
    on.note(f"Text is cut to {longest:,} characters here. An exported file has all of it.")
