"""Find the rows that hold the sums of other rows. A label alone proves nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from chartq_acquisition.columns import numbers
from chartq_acquisition.drafts import cell
from chartq_acquisition.grids.cells import Look, Row, filled, look, shown
from chartq_acquisition.grids.footnotes import TailRow
from chartq_acquisition.grids.header import Header
from chartq_acquisition.workbench import Workbench, array, stacked
from chartq_core.contracts.packages import DecimalMark
from chartq_core.sql.trees import literal, sql

_LABEL = (
    r"(?i)(?:(?:grand |sub[- ]?)?totals?|sum|overall|gesamt(?:summe)?|insgesamt|(?:zwischen)?summe"
    r"|totaal|totale|totalt|итого|всего|合计|总计|小计|合計|합계|average|mean)(?:[ :(].*)?"
    r"|.* (?:sub-?)?totals?:?|all(?: \w+s)?"
)
_MEAN = re.compile(r"average|mean", re.IGNORECASE)
_STATISTIC = re.compile(r"(count|max|min)(?:imum)?:?", re.IGNORECASE)
"""These label a summary only among the last rows: Max is also a name."""
_TALLY = re.compile(r"\(?\d[\d,]* [a-z]+s\)?", re.IGNORECASE)
_LABEL_COLUMNS = 3
_CHECKED_COLUMNS = 24
_MOST_CANDIDATES = 2000
_LONGEST_RUN = 60
"""How many subtotalled groups a higher subtotal may cover."""


@dataclass
class Totals:
    rows: list[int] = field(default_factory=list)
    example: str = ""
    doubt: str = ""
    """A last row that is labelled as a total, but is not one."""


class _Candidate(NamedTuple):
    number: int
    cells: Row
    label: str


class _Figures(NamedTuple):
    """One column of a run of rows."""

    numbers: int
    sum: float
    low: float
    high: float
    first: str
    last: str


_Piece = dict[int, _Figures]


def totals(
    bench: Workbench,
    table: exp.Expr,
    header: Header,
    looks: list[Look],
    tail: list[TailRow],
    decimal: DecimalMark | None,
) -> Totals:
    if "number" not in looks or not tail:
        return Totals()
    last = _last(tail)
    labelled = [row for row in _labelled(bench, table, len(looks)) if row.number != last.number]
    ending = [last] if last.label or _may_be_unlabelled(tail, header.body) else []
    texts = [text for row in (*header.body, last.cells) for text in row if look(text) == "number"]
    marks: list[DecimalMark] = (
        ["point", "comma"] if re.search("[.,]", "".join(texts)) else ["point"]
    )
    if decimal == "comma":
        marks.reverse()
    # If rows labelled alike are not all totals, they are data, and the last row may sum them too.
    attempts = [labelled + ending, ending] if labelled else [ending]
    if statistics := _statistics(tail):
        attempts.insert(0, sorted(labelled + ending * bool(last.label) + statistics))
    for candidates in attempts:
        for mark in marks if candidates else ():
            pieces = _pieces(bench, table, candidates, looks, mark)
            found = _confirmed(candidates, pieces, tail)
            if found and all(row in found for row in statistics if row in candidates):
                return Totals([row.number for row in found], shown(found[-1].cells))
    if last.label and looks[last.cells.index(last.label)] == "date":
        return Totals([last.number], shown(last.cells))
    bare = all(look(text) != "text" for text in last.cells if text != last.label)
    return Totals(doubt=shown(last.cells) if last.label and bare else "")


def _last(tail: list[TailRow]) -> _Candidate:
    row = next((row for row in reversed(tail) if row.texts), tail[-1])
    return _candidate(row.number, row.cells)


def _statistics(tail: list[TailRow]) -> list[_Candidate]:
    found = []
    for row in (row for row in reversed(tail) if row.texts):
        if _STATISTIC.fullmatch(row.texts[0]):
            found.append(_Candidate(row.number, row.cells, row.texts[0]))
        elif not _candidate(row.number, row.cells).label:
            break
    return found


def _candidate(number: int, cells: Row) -> _Candidate:
    return _Candidate(number, cells, next((t for t in cells if re.fullmatch(_LABEL, t)), ""))


def _labelled(bench: Workbench, table: exp.Expr, width: int) -> list[_Candidate]:
    tests = [
        sql("regexp_full_match($cell, $label)", cell=cell(place), label=_LABEL)
        for place in range(min(width, _LABEL_COLUMNS))
    ]
    query = sql(
        "SELECT file_row_number, $cells FROM $table WHERE $test LIMIT $limit",
        cells=array([cell(place) for place in range(min(width, _CHECKED_COLUMNS))]),
        table=table,
        test=exp.or_(*tests),
        limit=_MOST_CANDIDATES + 1,
    )
    rows = [_candidate(n, [text or "" for text in cells]) for n, cells in bench.rows(query)]
    return rows if len(rows) <= _MOST_CANDIDATES else []


def _may_be_unlabelled(tail: list[TailRow], body: list[Row]) -> bool:
    """A last row of bare numbers, where every other row starts with a label."""
    *others, last = [row.cells for row in tail if row.texts] or [[""]]
    return (
        not last[0]
        and all(look(text) == "number" for text in filled(last))
        and all(row[0] for row in (*others, *body[:-1]))
    )


def _pieces(
    bench: Workbench,
    table: exp.Expr,
    candidates: list[_Candidate],
    looks: list[Look],
    mark: DecimalMark,
) -> list[_Piece]:
    """The figures of the rows before the first candidate, of that candidate, and so on."""
    places = range(min(len(looks), _CHECKED_COLUMNS))
    places_used = [
        p for p in places if any(row.cells[p] not in ("", row.label) for row in candidates)
    ]
    pieces: list[_Piece] = [{} for _ in range(2 * len(candidates) + 1)]
    if not places_used:
        return pieces
    cells = stacked(table, [cell(place) for place in places_used])
    assert isinstance(cells, exp.Select)
    value = sql("value")
    query = sql(
        """SELECT piece, place, count(n), coalesce(fsum(n), 0), coalesce(min(n), 0),
            coalesce(max(n), 0), coalesce(min(value), ''), coalesce(max(value), '')
        FROM (SELECT $piece AS piece, place, value, CASE
            WHEN NOT list_contains($numeric, place) THEN NULL
            WHEN regexp_full_match(value, $plain) THEN CAST(value AS DOUBLE)
            ELSE TRY_CAST($standard AS DOUBLE) END AS n FROM ($cells))
        GROUP BY piece, place""",
        piece=_piece([row.number for row in candidates], 0),
        numeric=array([-1, *(i for i, p in enumerate(places_used) if looks[p] == "number")]),
        plain=r"-?\d{1,30}(\.\d+)?" if mark == "point" else r"-?\d{1,30}",
        standard=numbers.standard(value, mark, mixed=True),
        cells=cells.select("file_row_number"),
    )
    for piece, index, *figures in bench.rows(query):
        pieces[piece][places_used[index]] = _Figures(*figures)
    return pieces


def _piece(rows: list[int], first: int) -> exp.Expr:
    """A binary search for a row's number among the candidates'."""
    if not rows:
        return literal(first)
    half = len(rows) // 2
    return sql(
        "CASE WHEN file_row_number < $row THEN $before WHEN file_row_number = $row THEN $at "
        "ELSE $after END",
        row=rows[half],
        before=_piece(rows[:half], first),
        at=first + 2 * half + 1,
        after=_piece(rows[half + 1 :], first + 2 * half + 2),
    )


def _confirmed(
    candidates: list[_Candidate], pieces: list[_Piece], tail: list[TailRow]
) -> list[_Candidate]:
    data, whole = pieces[::2], _merged(pieces[::2])
    # Subtotals come in numbers. A lone row that sums only some rows does so by chance.
    lone = len(candidates) == 1 and not candidates[0].label.lower().startswith("sub")
    evidence = [
        max(
            _evidence(row, pieces[2 * index + 1], run)
            for run in ([whole] if lone else _runs(data, index, whole))
        )
        for index, row in enumerate(candidates)
    ]
    by_label = defaultdict(list)
    for row, figures in zip(candidates, evidence, strict=True):
        by_label[row.label.lower()].append(figures)
    apart = {b.number for a, b in pairwise(tail) if not a.texts}

    def needed(row: _Candidate) -> int:
        """How many figures must add up: one plus one is two too often by chance."""
        if re.match("grand|sub", row.label.lower()) or max(evidence) > 1 < len(candidates):
            return 1
        return 2 if row.label or row.number in apart else 3

    found = [row for row in candidates if min(by_label[row.label.lower()]) >= needed(row)]
    # Between Poor and Good, Average is data. It is a summary only beside another.
    derived = all(_MEAN.match(row.label) or _STATISTIC.fullmatch(row.label) for row in found)
    return [] if derived and len({row.label for row in found}) < 2 else found


def _runs(data: list[_Piece], index: int, whole: _Piece) -> Iterator[_Piece]:
    """What a total may sum: every row, the group below it, or some groups above it."""
    yield from (whole, data[index + 1])
    run: _Piece = {}
    for piece in reversed(data[max(0, index - _LONGEST_RUN) : index + 1]):
        yield (run := _merged([run, piece]))


def _evidence(row: _Candidate, own: _Piece, run: _Piece) -> int:
    """How many figures add up to this row's, or 0 if the row is not their total."""
    summed = matches = misses = within = 0
    large = 0.0
    for place, figure in own.items():
        text, others = figure.first, run.get(place)
        if look(text) == "empty" or text == row.label or re.fullmatch(_LABEL, text):
            continue
        if others is None:
            return 0
        constant = others.first == others.last == text
        if not figure.numbers:
            if not constant and not _is_tally(text, others):
                return 0
            continue
        expected = _expected(row.label, others)
        # Each figure may have been rounded after the total was taken.
        decimals = len(repr(figure.sum).partition(".")[2].rstrip("0"))
        share = 0.05 if figure.sum == 100 and text.endswith("%") else 0.002
        slack = min(others.numbers * 0.5 * 10**-decimals, abs(expected) * share)
        if abs(figure.sum - expected) <= slack + abs(expected) * 1e-12:
            matches += bool(expected)
            large = max(large, abs(expected))
            summed += others.numbers * bool(expected)
        elif not constant and not others.low <= figure.sum <= others.high:
            misses += 1
        elif not constant and not decimals:
            # A total's row may hold means and maxima, but a row of data would look the same.
            within += 1
    # Small figures add up by chance too often to outweigh those.
    return summed if matches > misses + within * (not row.label or large < 10) else 0


def _expected(label: str, run: _Figures) -> float:
    if statistic := _STATISTIC.fullmatch(label):
        return {"count": run.numbers, "max": run.high, "min": run.low}[statistic[1].lower()]
    return run.sum / (run.numbers or 1) if _MEAN.match(label) else run.sum


def _is_tally(text: str, others: _Figures) -> bool:
    """`3 items`, below the names of the items."""
    return bool(_TALLY.fullmatch(text)) and not others.first[:1].isdigit()


def _merged(pieces: Sequence[_Piece]) -> _Piece:
    merged: _Piece = {}
    for piece in pieces:
        for place, b in piece.items():
            a = merged.get(place)
            merged[place] = (
                b
                if a is None
                else _Figures(
                    a.numbers + b.numbers,
                    a.sum + b.sum,
                    min(a.low, b.low),
                    max(a.high, b.high),
                    min(a.first, b.first),
                    max(a.last, b.last),
                )
            )
    return merged
