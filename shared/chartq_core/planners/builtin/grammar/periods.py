"""Read dates and stretches of time: "2024", "March 2024", "Q1 2023", "the last 30 days"."""

import calendar
import datetime as dt
from contextlib import suppress
from dataclasses import dataclass

from chartq_core.planners.builtin.language.items import Item, Sentence

_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_DAYS_IN = {"week": 7, "day": 1}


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
    if not (which := item.cue("relative")):
        return None
    second = sentence.after(item)
    count = second.number if isinstance(second.number, int) else None
    last = sentence.after(second) if count else second
    unit = last.cue("unit")
    if unit not in (*_MONTHS_IN, *_DAYS_IN):
        return None
    items = tuple(sentence.between(item, last))
    if count:
        # A number of units runs up to, or on from, today.
        edge = _shifted(today, unit, count if which == "next" else -count)
        ends = (today, edge) if which == "next" else (edge + dt.timedelta(days=1), today)
        return Period(ends[0].isoformat(), ends[1].isoformat(), items)
    start = _shifted(_start(today, unit), unit, {"last": -1, "next": 1}.get(which, 0))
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
    if "month" not in parts and "quarter" not in parts:
        return Period(item.word, item.word, (item,)) if _year(item) else None
    if "year" not in parts:
        if len(items) == 1 and (item.values or item.links or item.text == "may"):
            return None
        year = _implied_year(sentence, item, parts, today)
    else:
        year = parts["year"]
    whole = tuple(sentence.between(item, items[-1]))
    if quarter := parts.get("quarter"):
        return Period(f"{year}-{3 * quarter - 2:02}", f"{year}-{3 * quarter:02}", whole)
    day = dt.date(year, parts["month"], parts.get("day", 1)).isoformat()
    written = day if "day" in parts else day[:7]
    return Period(written, written, whole)


def _part(item: Item) -> tuple[str, int] | None:
    for kind in ("month", "quarter"):
        if meaning := item.cue(kind):
            return kind, int(meaning)
    if isinstance(item.number, int) and (_year(item) or 1 <= item.number <= 31):
        return "year" if _year(item) else "day", item.number
    return None


def _year(item: Item) -> bool:
    return isinstance(item.number, int) and len(item.text) == 4 and 1000 <= item.number <= 2200


def _implied_year(sentence: Sentence, item: Item, parts: dict[str, int], today: dt.date) -> int:
    """A later year in the question, else the data's only year, else the latest that has begun."""
    later = sentence.items[sentence.place(item) :]
    if said := next((other for other in later if _year(other)), None):
        return int(said.word)
    dates = [c for table in sentence.lexicon.catalog.tables for c in table.columns if c.temporal]
    years = {str(end)[:4] for column in dates for end in (column.minimum, column.maximum) if end}
    if len(years) == 1:
        return int(years.pop())
    month = parts.get("month") or 3 * parts["quarter"] - 2
    return today.year - (month > today.month)


def _start(day: dt.date, unit: str) -> dt.date:
    if unit in _DAYS_IN:
        return day - dt.timedelta(days=day.weekday() if unit == "week" else 0)
    return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)


def _shifted(day: dt.date, unit: str, count: int) -> dt.date:
    if unit in _DAYS_IN:
        return day + dt.timedelta(days=count * _DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return dt.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
