"""Find the row that names the columns, among titles, export details and rows of units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from statistics import median_high

from chartq_acquisition.columns.numbers import CURRENCY, UNIT
from chartq_acquisition.drafts import counted, option
from chartq_acquisition.grids.cells import Look, Row, column_looks, filled, look, shown, tidy
from chartq_core.errors import Invalid

HEAD_ROWS = 100
_BODY_ROWS = 25
_UNIT = re.compile(
    rf"[(\[]\D.*[)\]]|(?:in )?(?:{CURRENCY}|{UNIT}|[gtmlLshWVK]|\w{{1,3}}/\w{{1,3}})"
)
_USUAL_NAMES = {
    *("amount", "value", "count", "price", "cost", "qty", "quantity", "sales", "revenue"),
    *("number", "score", "id", "date", "year", "age"),
}
_BOUND = re.compile(r"[<>≤≥~]=? ?[\d.,]+")
_YEAR = re.compile(r"(1[89]|2[01])\d\d")


@dataclass
class Header:
    names: Row
    """As written, so some may be empty or repeated."""
    rows: int
    """How many rows come before the data."""
    body: list[Row]
    """The first rows of data."""
    notes: list[str] = field(default_factory=list)


def find_header(head: Sequence[Sequence[str]], chosen: int | None) -> Header | None:
    """`chosen` is the user's answer, from 1, or 0 for no header. None if all rows are empty."""
    rows = [tidy(row) for row in head]
    used = [index for index, row in enumerate(rows) if any(row)]
    if not used:
        return None
    if chosen and chosen - 1 not in used:
        raise Invalid("invalid_header_row", f"Row {chosen} is empty, so it cannot be the header.")
    at = used[0] if chosen == 0 else chosen - 1 if chosen else _first_of_table(rows, used)
    names, above = rows[at], [rows[index] for index in used if index < at]
    body = [rows[index] for index in used if index > at][:_BODY_ROWS]
    looks = column_looks(body, len(names))
    header = Header(names, at + 1, body)
    if chosen == 0 or (chosen is None and _is_data(names, body, looks)):
        header = Header([""] * max(map(len, [names, *body])), at, [names, *body])
        header.notes.append(
            "No row names the columns, so they are numbered. "
            f"If one does, say so with {option('headerRow', str(at + 1))}."
        )
    elif chosen is None:
        if at and _spans_columns(rows[at - 1], names):
            header.names = _with_groups(above.pop(), names)
            header.notes.append("The header has two rows, which were joined.")
        if len(body) > 1 and _is_units(body[0], looks):
            header.rows, header.body = used[used.index(at) + 1] + 1, body[1:]
            header.notes.append(f"Skipped a row of units below the header: {shown(body[0])}.")
    if chosen is None and not all(map(any, rows[used[0] : at])):
        _refuse_table(above, at)
    if above:
        header.notes.append(
            f"Skipped {counted(len(above), 'row')} above the table, starting {shown(above[0])}."
        )
    return header


def _refuse_table(above: list[Row], at: int) -> None:
    """Names above rows of figures are a table, not the details of an export."""
    names, *body = [row for row in above if len(filled(row)) > 1] or [[]]
    figures = any(
        all(look(text) == "number" for text in column) for column in zip(*body, strict=False)
    )
    if len(body) > 1 and figures and names_columns(names, body) and not names[0].endswith(":"):
        raise Invalid(
            "several_tables",
            f"One table starts at the row {shown(names)}, and a second in row {at + 1}. Give each "
            "a sheet or file of its own, or skip the first with "
            f"{option('headerRow', str(at + 1))}.",
        )


def _first_of_table(rows: list[Row], used: list[int]) -> int:
    """A row is passed over only if a better header follows, before any row of data."""
    counts = [len(filled(rows[index])) for index in used]
    usual = median_high([count for count in counts if count > 1] or [1])
    start = used[0]
    if usual == 1:
        return (
            used[1]
            if len(used) > 2 and used[1] > start + 1 and rows[start][0].count(" ") > 1
            else start
        )
    for step, index in enumerate(used[:40]):
        row, count = rows[index], counts[step]
        later = [rows[other] for other in used[step + 1 : step + 1 + _BODY_ROWS]]
        looks = column_looks(later[1:] or later, len(row))
        apart = index + 1 < len(rows) and not any(rows[index + 1])
        if _is_aside(row, usual):
            continue
        if step and count >= usual and _is_data(row, later, column_looks(later, len(row))):
            above = used[step - 1]
            return above if above == index - 1 and len(rows[above]) >= len(row) else index
        if later and names_columns(later[0], later[1:]):
            typed = any(
                kind in ("number", "date") for kind in column_looks(later[1:], len(later[0]))
            )
            wider = len(filled(later[0])) > count
            if wider and (typed or apart or len(row) < len(later[0])):
                continue
            if _is_lower_header(later[0], later[1:]):
                continue
            if apart and typed and not _is_data(later[0], later[1:], looks):
                continue
        if count < usual and _details_end(rows, used[step:], usual):
            continue
        return index
    return start


def _is_lower_header(row: Row, body: list[Row]) -> bool:
    """Names below a row of group names. One word among numbers is more often a stray value."""
    looks = column_looks(body, len(row))
    words = [text for text, kind in zip(row, looks, strict=True) if kind in ("number", "date")]
    plain = all(look(text) == "text" for text in words) and not _is_units(row, looks)
    recur = any(
        text == other and look(text) == "text"
        for below in body
        for text, other, kind in zip(row, below, looks, strict=False)
        if kind in ("number", "date") and below != row
    )
    if recur or (words and all(_BOUND.fullmatch(text) for text in words)):
        return False
    return plain and (len(set(words)) > 1 or any(text.lower() in _USUAL_NAMES for text in words))


def _is_aside(row: Row, usual: int) -> bool:
    """A title, a comment, or a `Label:, value` pair."""
    cells = filled(row)
    if len(cells) == 1:
        return bool(row[0]) or usual > 2
    return (cells[0].endswith(":") and len(cells) == 2 and not cells[1].endswith(":")) or (
        cells[0].startswith("# ") and len(cells) != usual
    )


def _details_end(rows: list[Row], used: list[int], usual: int) -> bool:
    """Whether narrow rows lead from here to a full row of names, set off or longer than they."""
    for before, index in pairwise(used[:40]):
        if len(filled(rows[index])) >= usual:
            body = [rows[other] for other in used if other > index][:_BODY_ROWS]
            looks = column_looks(body, len(rows[index]))
            distinct = (
                index > before + 1 or len(rows[before]) < len(rows[index]) or "number" in looks
            )
            return distinct and names_columns(rows[index], body)
    return False


def names_columns(row: Row, body: list[Row]) -> bool:
    cells = filled(row)
    if len(cells) < 2 or not body:
        return False
    looks = column_looks(body, len(row))
    if all(look(text) == "text" for text in cells):
        return not _is_units(row, looks)
    return any(look(text) == "number" for text in cells) and _are_headings(row, body, looks)


def _is_data(row: Row, body: list[Row], looks: list[Look]) -> bool:
    """Whether a row has numbers and dates just where the rows below it have."""
    typed = [
        (look(t), kind) for t, kind in zip(row, looks, strict=False) if kind in ("number", "date")
    ]
    alike = [own == kind for own, kind in typed if own != "empty"]
    return bool(alike) and all(alike) and not _are_headings(row, body, looks)


def _are_headings(row: Row, body: list[Row], looks: list[Look]) -> bool:
    """Years, or a rising series, head the columns of a wide table."""
    places = [place for place, text in enumerate(row) if look(text) == "number"]
    if not places or any(look(t) == k == "date" for t, k in zip(row, looks, strict=False)):
        return False

    def years(cells: Row) -> bool:
        return all(place < len(cells) and _YEAR.fullmatch(cells[place]) for place in places)

    def rising(cells: Row) -> bool:
        texts = [cells[place] for place in places if place < len(cells)]
        whole = [int(text) for text in texts if text.isdecimal()]
        return len(whole) == len(places) > 2 and all(a < b for a, b in pairwise(whole))

    return any(test(row) and 2 * sum(map(test, body)) <= len(body) for test in (years, rising))


def _is_units(row: Row, looks: list[Look]) -> bool:
    cells = [(t, kind) for t, kind in zip(row, looks, strict=False) if look(t) != "empty"]
    over_numbers = [text for text, kind in cells if kind == "number"]
    others = [text for text, kind in cells if kind != "number"]
    return (
        any(_UNIT.fullmatch(text) for text in over_numbers)
        and all(look(text) == "text" for text in over_numbers)
        and all(_UNIT.fullmatch(text) or text.lower() in ("unit", "units") for text in others)
    )


def _spans_columns(groups: Row, names: Row) -> bool:
    """Group names matter only where the names below them repeat or are missing."""
    repeated = len(set(filled(names))) < len(filled(names))
    lent = any(group and not name for group, name in zip(groups, names, strict=False))
    return len(filled(groups)) > 1 and (repeated or lent)


def _with_groups(groups: Row, names: Row) -> Row:
    joined, current = [], ""
    for group, name in zip_longest(groups[: len(names)], names, fillvalue=""):
        current = group or current
        joined.append(
            f"{current} {name}".strip() if names.count(name) > 1 and name else name or group
        )
    return joined
