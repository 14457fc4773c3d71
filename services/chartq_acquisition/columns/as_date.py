"""Read a column as dates or times, deciding the order of day and month."""

from chartq_acquisition.columns import dates
from chartq_acquisition.columns.readings import Habits, Reading, Unfit, Written
from chartq_acquisition.columns.survey import Seen, Survey
from chartq_acquisition.drafts import option
from chartq_acquisition.workbench import array
from chartq_core.contracts.packages import DateOrder
from chartq_core.errors import Invalid, quoted
from chartq_core.sql.trees import sql

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_BIRTH_WORDS = {"birth", "born", "dob", "birthday", "birthdate"}
_SERIALS = (20_000, 60_000)
"""Days since 1899-12-30, from 1954 to 2064. Outside them, an integer is more likely a count."""


def as_date(column: Written, habits: Habits) -> Reading:
    survey, wanted, text = column.survey, column.declared.type, column.text
    if survey.kinds == {"integer"} and not survey.styled:
        return _from_integers(column, habits)
    if others := survey.of(survey.kinds - {"date"}):
        raise Unfit(f"holds {quoted(others[0].example)}")
    seen = survey.of({"date"})
    timed = _having(seen, "clock") + _having(seen, "zone")
    if wanted == "date" and timed:
        raise Unfit(f"holds times of day, such as {quoted(timed[0].example)}")
    if not wanted and _having(seen, "month") == _having(seen, "season") == seen:
        raise Unfit(f"may hold seasons, such as {quoted(seen[0].example)}")

    zoned, notes = bool(_having(seen, "zone")), []
    if zoned and _having(seen, "zone") != seen:
        notes.append("has times with and without a time zone. Those without were read as UTC.")
    target = "TIMESTAMPTZ" if zoned else "TIMESTAMP" if timed or wanted == "datetime" else "DATE"
    if not survey.styled:
        return Reading(sql(f"CAST($text AS {target})", text=text), notes)

    order = _order(column, habits)
    century_from = 30 if _BIRTH_WORDS.intersection(column.words) else 50
    value = dates.day(dates.date_part(text), order, century_from)
    if target != "DATE":
        value = dates.moment(text, value, zoned)
    if not zoned and not _having(seen, "short") and order != "ymd":
        # The usual spellings skip the costly patterns.
        stems = [f"%{order[0]}{mark}%{order[1]}{mark}%Y" for mark in "/.-"]
        formats = [stem + time for stem in stems for time in ("", " %H:%M", " %H:%M:%S")]
        usual = sql("try_strptime($text, $formats)", text=text, formats=array(formats))
        value = sql(f"coalesce(CAST($usual AS {target}), $value)", usual=usual, value=value)
    how = f", {_ORDER_NAMES[order]}" if proven_order(survey) or _unclear(seen) else ""
    notes.append(f"was read as dates{how}, from text such as {quoted(seen[0].example)}.")
    if _having(seen, "short"):
        span = f"{1900 + century_from} to {1999 + century_from}"
        notes.append(f"has two-digit years, which were read as {span}.")
    if _having(seen, "month"):
        notes.append("has months without a day, which were read as the first of the month.")
    return Reading(value, notes)


def as_time(column: Written, _habits: Habits) -> Reading:
    if others := column.survey.of(column.survey.kinds - {"time"}):
        raise Unfit(f"holds {quoted(others[0].example)}")
    return Reading(dates.time_alone(column.text))


def proven_order(survey: Survey) -> DateOrder | None:
    """The one order in which all of a column's dates are valid."""
    orders = _possible(survey.of({"date"}))
    return orders[0] if len(orders) == 1 else None


def _order(column: Written, habits: Habits) -> DateOrder:
    seen = column.survey.of({"date"})
    asked = column.declared.date_order or habits.options.date_order
    if asked and _having(seen, asked) == seen:
        return asked
    orders = _possible(seen)
    if not orders:
        one, other = ([s for s in seen if o not in s.detail] or seen for o in ("mdy", "dmy"))
        raise Unfit(
            f"mixes date orders, as in {quoted(one[0].example)} and {quoted(other[0].example)}"
        )
    unclear = _unclear(seen)
    if len(orders) == 1 or not unclear:
        return orders[0]
    if habits.date_order in orders:
        return habits.date_order
    if "dmy" in orders and _having(unclear, "dotted") == unclear:
        return "dmy"
    raise Invalid(
        "ambiguous_date",
        f"Column {quoted(column.name)} is ambiguous: {quoted(unclear[0].example)} may be written "
        f"{' or '.join(_ORDER_NAMES[order] for order in orders)}, and no other value settles it. "
        f"Name the order with {' or '.join(option('dateOrder', order) for order in orders)}.",
    )


def _possible(seen: list[Seen]) -> list[DateOrder]:
    """Only with dashes, or as a last resort, is a two-digit year thought to come first."""
    orders = [order for order in dates.ORDERS if _having(seen, order) == seen]
    return orders if _having(seen, "dashed") else [o for o in orders if o != "ymd"] or orders


def _unclear(seen: list[Seen]) -> list[Seen]:
    return _having(seen, "swappable") or _having(_having(seen, "dashed"), "ymd")


def _having(seen: list[Seen], trait: str) -> list[Seen]:
    return [item for item in seen if trait in item.detail.split()]


def _from_integers(column: Written, habits: Habits) -> Reading:
    """Dates written 20240131, or as a spreadsheet's serial numbers."""
    text, example = column.text, column.survey.of({"integer"})[0].example
    if len(example) == 8:
        how = "year, month and day"
        value = sql(
            r"try_strptime(regexp_extract($t, '^(19|20)\d{6}$'), $f)", t=text, f=array(["%Y%m%d"])
        )
    else:
        how = "a spreadsheet's serial numbers"
        low, high = (61, 2_958_465) if column.declared.type else _SERIALS
        value = sql(
            "CASE WHEN CAST($text AS BIGINT) BETWEEN $low AND $high "
            "THEN DATE '1899-12-30' + CAST($text AS INT) END",
            text=text,
            low=low,
            high=high,
        )
    if habits.any_row(sql("$text IS NOT NULL AND $value IS NULL", text=text, value=value)):
        raise Unfit(f"holds numbers that are no dates, such as {quoted(example)}")
    target = "TIMESTAMP" if column.declared.type == "datetime" else "DATE"
    note = f"was read as dates, taking values such as {example} for {how}."
    return Reading(sql(f"CAST($value AS {target})", value=value), [note])
