"""Read dates and stretches of time: "2024", "March 2024", "Q1 2023", "the last 30 days"."""

import calendar
import datetime as dt
from contextlib import suppress
from dataclasses import dataclass

from chartq_core.planners.builtin.language.items import Item, Sentence

_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_DAYS_IN = {"week": 7, "day": 1}
_PARTS_OF_A_YEAR = ("month", "quarter", "half")


@dataclass(frozen=True)
class Period:
    first: str
    last: str
    """Each is a year, a month or a day, in ISO form. Both are included."""
    items: tuple[Item, ...]

    @property
    def whole_years(self) -> bool:
        return len(self.first) == len(self.last) == 4


def period_at(sentence: Sentence, item: Item, today: dt.date) -> Period | None:
    """The period that starts with this item, if one does."""
    with suppress(ValueError, OverflowError):
        if item.tokens and item.tokens[0].kind == "date":
            dt.date.fromisoformat(f"{item.word}-01"[:10])
            return Period(item.word, item.word, (item,))
        return _relative(sentence, item, today) or _named(sentence, item, today)
    return None


def _relative(sentence: Sentence, item: Item, today: dt.date) -> Period | None:
    if offset := item.cue("day"):
        day = (today + dt.timedelta(days=int(offset))).isoformat()
        return Period(day, day, (item,))
    if unit := item.cue("to_date"):
        return Period(_start(today, unit).isoformat(), today.isoformat(), (item,))
    second = sentence.after(item)
    if isinstance(item.number, int) and (ago := sentence.after(second)).cue("ago"):
        return _calendar_period(today, second.cue("unit"), -item.number, (item, second, ago))
    if not (which := item.cue("relative")):
        return None
    count = second.number if isinstance(second.number, int) else None
    last = sentence.after(second) if count else second
    # "The past year" runs up to today, and "last year" is the calendar's.
    count = count or (1 if item.word == "past" else None)
    unit = last.cue("unit")
    if unit not in (*_MONTHS_IN, *_DAYS_IN):
        return None
    items = tuple(sentence.between(item, last))
    if (of := sentence.after(last)).word == "of" and _part(sentence.after(of)):
        # "The last week of March" does not count back from today.
        return None
    if count:
        # A number of units runs up to, or on from, today.
        edge = _shifted(today, unit, count if which == "next" else -count)
        ends = (today, edge) if which == "next" else (edge + dt.timedelta(days=1), today)
        return Period(ends[0].isoformat(), ends[1].isoformat(), items)
    return _calendar_period(today, unit, {"last": -1, "next": 1}.get(which, 0), items)


def _calendar_period(
    today: dt.date, unit: str | None, offset: int, items: tuple[Item, ...]
) -> Period | None:
    if unit not in (*_MONTHS_IN, *_DAYS_IN):
        return None
    start = _shifted(_start(today, unit), unit, offset)
    end = _shifted(start, unit, 1) - dt.timedelta(days=1)
    width = {"year": 4, "quarter": 7, "month": 7}.get(unit, 10)
    return Period(start.isoformat()[:width], end.isoformat()[:width], items)


def _named(sentence: Sentence, item: Item, today: dt.date) -> Period | None:
    """A year, or a quarter, month or day of one, with its parts in any usual order."""
    parts: dict[str, int] = {}
    items: list[Item] = []
    current = item
    while (part := _part(current)) and part[0] not in parts and not current.used:
        parts[part[0]] = part[1]
        items.append(current)
        current = sentence.after(current)
        if current.word in ("of", ",", "st", "nd", "rd", "th") and "year" not in parts:
            current = sentence.after(current, lambda other: other.word == "of")
    if not parts.keys() & set(_PARTS_OF_A_YEAR):
        return Period(item.word, item.word, (item,)) if _year(item) else None
    if "year" not in parts and (outer := _relative(sentence, current, today)) and outer.whole_years:
        # "March last year".
        parts["year"] = int(outer.first)
        items += outer.items
    if "year" not in parts:
        if len(items) == 1 and (item.values or item.links or item.text == "may"):
            return None
        year = _implied_year(sentence, item, parts, today)
    else:
        year = parts["year"]
    whole = tuple(sentence.between(item, items[-1]))
    if "month" not in parts:
        first, last = _months_of(parts)
        return Period(f"{year}-{first:02}", f"{year}-{last:02}", whole)
    day = dt.date(year, parts["month"], parts.get("day", 1)).isoformat()
    written = day if "day" in parts else day[:7]
    return Period(written, written, whole)


def _part(item: Item) -> tuple[str, int] | None:
    for kind in _PARTS_OF_A_YEAR:
        if meaning := item.cue(kind):
            return kind, int(meaning)
    if isinstance(item.number, int) and (_year(item) or 1 <= item.number <= 31):
        return "year" if _year(item) else "day", item.number
    return None


def _year(item: Item) -> bool:
    return isinstance(item.number, int) and len(item.text) == 4 and 1000 <= item.number <= 2200


def _implied_year(sentence: Sentence, item: Item, parts: dict[str, int], today: dt.date) -> int:
    """A year in the question, else the latest in which the month has begun and has data."""
    place = sentence.place(item)
    nearest = [*sentence.items[place:], *reversed(sentence.items[:place])]
    if said := next((other for other in nearest if _year(other)), None):
        return int(said.word)
    dates = [c for table in sentence.lexicon.catalog.tables for c in table.columns if c.temporal]
    ends = [str(end) for column in dates for end in (column.minimum, column.maximum) if end]
    years = {end[:4] for end in ends}
    if len(years) == 1:
        return int(years.pop())
    month = parts.get("month") or _months_of(parts)[0]
    latest = min(today.isoformat(), max(ends, default="9"))
    return int(latest[:4]) - (month > int(latest[5:7]))


def _months_of(parts: dict[str, int]) -> tuple[int, int]:
    """The first and last month of a quarter or a half."""
    length, number = (3, parts["quarter"]) if "quarter" in parts else (6, parts["half"])
    return length * (number - 1) + 1, length * number


def _start(day: dt.date, unit: str) -> dt.date:
    if unit in _DAYS_IN:
        return day - dt.timedelta(days=day.weekday() if unit == "week" else 0)
    return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)


def _shifted(day: dt.date, unit: str, count: int) -> dt.date:
    if unit in _DAYS_IN:
        return day + dt.timedelta(days=count * _DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return dt.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
