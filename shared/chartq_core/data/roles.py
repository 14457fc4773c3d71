"""Decide what a column is for, from its name and profile."""

import calendar
import re
from collections.abc import Sequence

from chartq_core.data.catalog import Column, Role

_IDENTIFIER_WORDS = {"id", "uuid", "guid", "key"}
_POSTAL_WORDS = {"zip", "zipcode", "postal", "postcode", "plz"}
_MONTHS = [month.lower() for month in calendar.month_name[1:]]
_WEEKDAYS = [day.lower() for day in calendar.day_name]
_FEW = 50


def with_role(column: Column, rows: int | None) -> Column:
    """Give a profiled column its role, and its values their natural order."""
    if column.type == "string" and column.complete:
        ordered = natural_order([str(value) for value in column.values])
        if ordered and name_words(column.name)[-1] not in _IDENTIFIER_WORDS:
            return column.model_copy(update={"role": "ordered", "values": tuple(ordered)})
    return column.model_copy(update={"role": _role(column, rows)})


def natural_order(values: Sequence[str]) -> list[str] | None:
    """Order month names, weekdays or numbered labels; None for any other text.

    >>> natural_order(["W10", "W2"]), natural_order(["Apr", "Jan"]), natural_order(["b", "a"])
    (['W2', 'W10'], ['Jan', 'Apr'], None)
    """
    if len(values) < 2:
        return None
    for names in (_MONTHS, _WEEKDAYS):
        places = {value: _place(value, names) for value in values}
        if min(places.values()) >= 0:
            return sorted(values, key=places.__getitem__)
    if len({re.sub(r"\d+", "#", value) for value in values}) == 1:
        return sorted(values, key=lambda value: [int(n[:30]) for n in re.findall(r"\d+", value)])
    return None


def name_words(name: str) -> list[str]:
    """Split a name written in snake, camel or any other case.

    >>> name_words("buyerID_net.eur")
    ['buyer', 'id', 'net', 'eur']
    """
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W_]+", spaced.lower()) or [name]


def is_postal_code(column: Column) -> bool:
    words = name_words(column.name)
    return words[-1] in _POSTAL_WORDS or (words[-1] == "code" and bool(_POSTAL_WORDS & set(words)))


def is_year(column: Column) -> bool:
    low, high = column.minimum, column.maximum
    return (
        column.numeric
        and bool({"year", "yr"} & set(name_words(column.name)))
        and isinstance(low, int | float)
        and isinstance(high, int | float)
        and 1000 <= low <= high <= 2200
    )


def _role(column: Column, rows: int | None) -> Role:
    if column.temporal:
        return "date"
    if column.type == "boolean" or is_postal_code(column):
        return "category"
    if name_words(column.name)[-1] in _IDENTIFIER_WORDS:
        return "identifier"
    if column.type == "time" or is_year(column):
        return "ordered"
    if column.numeric:
        return "measure"
    distinct = column.distinct or 0
    if distinct > _FEW and rows and distinct > rows / 2:
        wordy = sum(str(value).count(" ") > 3 for value in column.values) > len(column.values) / 2
        return "text" if wordy else "identifier"
    return "category"


def _place(value: str, names: list[str]) -> int:
    word = value.lower().rstrip(".")
    return next((i for i, name in enumerate(names) if len(word) > 2 and name.startswith(word)), -1)
