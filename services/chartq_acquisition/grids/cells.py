"""A rough look at the few cells from which a table's layout is judged."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from chartq_acquisition.columns.numbers import CURRENCY, UNIT
from chartq_acquisition.columns.survey import MISSING_MARKS
from chartq_core.errors import quoted

Row = list[str]
Look = Literal["empty", "number", "date", "text"]

_DATE = re.compile(
    r"(\d{4}-\d\d|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4})([ t]\d\d?:.*)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"[-+−(]? ?({CURRENCY})? ?-?\.?\d[\d.,' ]*([eE][-+]?\d+)?({CURRENCY}|{UNIT})?[-)]?"
)


def tidy(row: Sequence[str]) -> Row:
    return [
        " ".join(unicodedata.normalize("NFC", text).replace("\0", "").strip("\ufeff\u200b").split())
        for text in row
    ]


def look(text: str) -> Look:
    if not text or text.lower() in MISSING_MARKS:
        return "empty"
    if len(text) > 60:
        return "text"
    return "date" if _DATE.fullmatch(text) else "number" if _NUMBER.fullmatch(text) else "text"


def column_looks(rows: Sequence[Row], width: int) -> list[Look]:
    """What most of each column's cells look like."""
    looks: list[Look] = []
    for place in range(width):
        seen = [look(row[place]) for row in rows if place < len(row)]
        seen = [kind for kind in seen if kind != "empty"] or ["empty"]
        looks.append(max(sorted(set(seen)), key=seen.count))
    return looks


def filled(row: Sequence[str]) -> Row:
    return [text for text in row if text]


def shown(row: Sequence[str]) -> str:
    return quoted(", ".join(filled(row)))
