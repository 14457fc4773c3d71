"""Decide what a column is for, from its name and profile."""

import calendar
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile

from chartq_core.data.catalog import Column, Role

_IDENTIFIER_WORDS = {"id", "uuid", "guid", "key"}
_POSTAL_WORDS = {"zip", "zipcode", "zip5", "postal", "postcode", "postalcode", "plz", "fips"}
_MONTHS = [month.lower() for month in calendar.month_name[1:]]
_WEEKDAYS = [day.lower() for day in calendar.day_name]
_CALENDAR_PARTS = {"month": 12, "quarter": 4, "week": 53, "weekday": 7, "day of week": 7}
_SCALES = (
    "none,very low,low,medium,moderate,high,very high,critical",
    "xxs,xs,s,small,m,medium,l,large,xl,xxl",
    "very poor,poor,fair,average,good,very good,excellent",
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "never,rarely,sometimes,often,always",
)
_BAND = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))? ?"
    r"[$€£]?(?P<number>\d[\d,]{0,15}(?:\.\d+)?)(?P<thousands>k)?"
    r"(?P<rest> ?(?:[-–]|to) ?[$€£]?\d[\d,.]*k?| ?\+| (?:and|or) \w+)?(?: ?%| [a-z]+)?"
)
_FEW = 50

_Rank = tuple[float, ...] | None


def with_role(column: Column, rows: int | None) -> Column:
    """Give a profiled column its role, and its values their natural order."""
    if column.type == "string" and column.complete:
        ordered = natural_order([str(value) for value in column.values])
        label = is_postal_code(column) or name_words(column.name)[-1] in _IDENTIFIER_WORDS
        if ordered and not label:
            return column.model_copy(update={"role": "ordered", "values": tuple(ordered)})
    return column.model_copy(update={"role": _role(column, rows)})


def natural_order(values: Sequence[str]) -> list[str] | None:
    """Order months, weekdays, periods, ranges, scales or numbered labels; None for any other text.

    >>> natural_order(["W10", "W2"]), natural_order(["Apr", "Jan"]), natural_order(["b", "a"])
    (['W2', 'W10'], ['Jan', 'Apr'], None)
    """
    if len(values) < 2:
        return None
    for rank in _RANKINGS:
        ranks = list(takewhile(lambda found: found is not None, map(rank, values)))
        if len(ranks) == len(values):
            return [value for _, value in sorted(zip(ranks, values, strict=True))]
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
    return is_postal_name(column.name)


def is_postal_name(name: str) -> bool:
    *before, last = name_words(name)
    return last in _POSTAL_WORDS or (last == "code" and bool({"post", *_POSTAL_WORDS} & {*before}))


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
    if column.type == "time" or is_year(column) or _is_calendar_part(column):
        return "ordered"
    if column.numeric:
        return "category" if name_words(column.name)[-1] == "code" else "measure"
    distinct = column.distinct or 0
    if distinct > _FEW and rows and distinct > rows / 2:
        wordy = sum(str(value).count(" ") > 3 for value in column.values) > len(column.values) / 2
        return "text" if wordy else "identifier"
    return "category"


def _is_calendar_part(column: Column) -> bool:
    most = _CALENDAR_PARTS.get(" ".join(name_words(column.name)), 0)
    low, high = column.minimum, column.maximum
    return isinstance(low, int) and isinstance(high, int) and 0 <= low <= high <= most > 0


def _place(names: list[str], value: str) -> _Rank:
    word = value.lower().rstrip(".")
    return next(
        ((i,) for i, name in enumerate(names) if len(word) > 2 and name.startswith(word)), None
    )


def _step(scale: dict[str, int], value: str) -> _Rank:
    return (scale[value.lower()],) if value.lower() in scale else None


def _period(value: str) -> _Rank:
    """Q1 2024 and Jan-24 sort by their year first."""
    match = re.fullmatch(r"(?:[QHW](\d\d?)|([A-Z]{3,9}))[-/ ']+(?:FY)?(\d\d|\d{4})", value.upper())
    within = match and ((int(match[1]),) if match[1] else _place(_MONTHS, match[2]))
    return (int(match[3]), *within) if match and within else None


def _band(value: str) -> _Rank:
    """Under 18, 18-24 and 65+ sort by their first number."""
    match = _BAND.fullmatch(value.lower())
    if not match or not (match["below"] or match["above"] or match["rest"]):
        return None
    number = float(match["number"].replace(",", "")) * (1000 if match["thousands"] else 1)
    return (number, -1 if match["below"] else 1 if match["above"] else 0)


_RANKINGS: tuple[Callable[[str], _Rank], ...] = (
    partial(_place, _MONTHS),
    partial(_place, _WEEKDAYS),
    *(partial(_step, {word: i for i, word in enumerate(scale.split(","))}) for scale in _SCALES),
    _period,
    _band,
)
