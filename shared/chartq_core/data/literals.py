"""Read a value that a caller or planner wrote as a value of a column's type."""

import datetime as dt
import math
import re
from contextlib import suppress

from chartq_core.data.catalog import Column, Scalar
from chartq_core.errors import Invalid, quoted

LARGEST_EXACT = 2**53
"""JavaScript rounds any larger integer."""

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {
    "boolean": "true or false",
    "time": 'a time, such as "14:30"',
    "date": 'a date, such as "2024-03-31", "2024-03" or "2024"',
    "datetime": 'a date, such as "2024-03-31", "2024-03" or "2024-03-31T14:30"',
}


def as_value(column: Column, value: Scalar) -> Scalar:
    """For any column but a date's."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    with suppress(ValueError, KeyError):
        if column.type == "boolean":
            return _BOOLEANS[text.lower()]
        if column.type == "time":
            return dt.time.fromisoformat(text).isoformat()
        if not column.numeric:
            return text
        if re.fullmatch(r"[-+]?\d{1,38}", text):
            return int(text)
        if math.isfinite(number := float(text)):
            return number
    raise _mismatch(column, value)


def as_period(column: Column, value: Scalar) -> tuple[dt.datetime, dt.datetime | None]:
    """The start and end of a year, month or day. A moment has a start only.

    >>> as_period(Column(name="day", type="date", role="date"), "2024-12")[1]
    datetime.datetime(2025, 1, 1, 0, 0)
    """
    text = str(value).strip()
    with suppress(ValueError, OverflowError):
        if not (parts := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", text)):
            if not re.match(r"\d{4}-\d\d-\d\d.", text):
                raise ValueError(text)
            return dt.datetime.fromisoformat(text), None
        year, month, day = (int(part or 1) for part in parts.groups())
        start = dt.datetime(year, month, day)
        if (year, int(parts[2] or 12), int(parts[3] or 31)) == (9999, 12, 31):
            return start, dt.datetime.max  # A common way to write "no end".
        if parts[3]:
            return start, start + dt.timedelta(days=1)
        if parts[2]:
            return start, dt.datetime(year + month // 12, month % 12 + 1, 1)
        return start, dt.datetime(year + 1, 1, 1)
    raise _mismatch(column, value)


def _mismatch(column: Column, value: Scalar) -> Invalid:
    expected = _EXPECTED.get(column.type, "a number")
    return Invalid("invalid_value", f"{quoted(column.name)} needs {expected}, not {quoted(value)}.")
