"""Give each column of a draft the type that all of its values fit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from sqlglot import exp

from chartq_acquisition.columns import numbers
from chartq_acquisition.columns.as_date import as_date, as_time, proven_order
from chartq_acquisition.columns.as_number import NUMERIC, as_number, proven_marks
from chartq_acquisition.columns.readings import Habits, Reading, Unfit, Written
from chartq_acquisition.columns.survey import Seen, survey
from chartq_acquisition.columns.typed import column_type
from chartq_acquisition.drafts import Declared, Draft, counted
from chartq_acquisition.workbench import Workbench, array
from chartq_core.contracts.packages import ReadOptions
from chartq_core.data.roles import is_postal_name
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import sql

_T = TypeVar("_T")
_Reader = Callable[[Written, Habits], Reading]

_ALWAYS_MISSING = {"NULL", "\\N", "#N/A"}
_MISSING_BY_HABIT = {"NA", "N/A", "n/a", "NaN", "nan", "null", "<NA>"}
"""Missing among words only in a table that uses them that way among numbers or dates."""
_PLACE_WORDS = {"country", "region", "continent", "market", "territory", "iso", "code", "element"}
_LABEL_WORDS = {"version", "code", "id", "sku", "ip", "icd", "section"}
_PHONE_WORDS = {"phone", "telephone", "tel", "fax", "isbn"}
_DATE_WORDS = {"date", "day", "datum", "fecha", "dob"}
_SPAN_WORDS = {"duration", "length", "elapsed", "lap", "pace", "runtime", "score", "ratio", "verse"}
_TRUE, _FALSE = ("true", "t", "yes", "y", "1", "1.0"), ("false", "f", "no", "n", "0", "0.0")
_NEARLY = 0.6


def convert(
    bench: Workbench, draft: Draft, declared: Sequence[Declared], options: ReadOptions
) -> list[Reading]:
    readings = [Reading(value) for value in draft.values]
    places = [place for place in range(len(readings)) if _is_read(draft, place, declared[place])]
    texts = [_prepared(draft, place, declared[place]) for place in places]
    surveys = survey(bench, draft.source, texts, draft.rows)
    habits = Habits(
        options,
        draft.origin,
        decimals={m for s in surveys if s.kinds <= NUMERIC for m in proven_marks(s)},
        date_order=_only(proven_order(s) for s in surveys if s.kinds == {"date"}),
        any_row=lambda test: bool(
            bench.rows(sql("SELECT 1 FROM $s WHERE $test LIMIT 1", s=draft.source, test=test))
        ),
    )
    usual = {
        seen.detail
        for found in surveys
        if found.kinds and found.kinds <= {*NUMERIC, "date"}
        for seen in found.of({"mark"})
    }
    for place, text, found in zip(places, texts, surveys, strict=True):
        known = declared[place]
        if place in draft.calculated:
            known = replace(known, decimal="point")
        column = Written(draft.names[place], text, found, known)
        reading = _read(column, habits, draft.stored is not None, usual & _MISSING_BY_HABIT)
        if marks := column.declared.missing_values:
            written = sql("CAST($v AS TEXT) IN ($marks)", v=draft.values[place], marks=marks)
            if habits.any_row(written):
                reading.notes.append(f"has cells that were declared missing: {listing(marks)}.")
        readings[place] = reading
    return readings


def _is_read(draft: Draft, place: int, declared: Declared) -> bool:
    """A file's own types stand, except that text may hold dates and postal codes are text."""
    if draft.stored is None or declared.missing_values:
        return True
    stored = column_type(draft.stored[place])
    if declared.type:
        return declared.type != stored
    return stored == "string" or (
        stored in ("integer", "number") and is_postal_name(draft.names[place])
    )


def _prepared(draft: Draft, place: int, declared: Declared) -> exp.Expr:
    """The column as text, with its declared spellings turned into the standard ones."""
    text = draft.values[place]
    if draft.stored and draft.stored[place] != "VARCHAR":
        text = sql("CAST($value AS TEXT)", value=text)
    for spellings, standard in (
        (declared.missing_values, None),
        (declared.true_values, "true"),
        (declared.false_values, "false"),
    ):
        if spellings:
            text = sql("CASE WHEN $t IN ($a) THEN $b ELSE $t END", t=text, a=spellings, b=standard)
    if declared.date_format:
        kind = "TIME" if declared.type == "time" else "TEXT"
        text = sql(
            f"coalesce(CAST(CAST(try_strptime($text, $formats) AS {kind}) AS TEXT), $text)",
            text=text,
            formats=array([declared.date_format]),
        )
    return text


def _read(column: Written, habits: Habits, typed: bool, usual_marks: set[str]) -> Reading:
    marks = column.survey.of({"mark"})
    unmarked = replace(column, text=_without(column.text, marks))
    wanted, notes = column.declared.type, []
    postal = is_postal_name(column.name) and not column.declared.insisted
    if wanted == "string":
        return Reading(column.text)
    if wanted and not postal:
        try:
            return _noting(_READERS[wanted](unmarked, habits), marks)
        except Unfit as unfit:
            if column.declared.insisted:
                raise Invalid(
                    "wrong_type",
                    f"Column {quoted(column.name)} cannot have the type {wanted}: it {unfit}. "
                    "If that means missing, list it in missingValues (--missing-value).",
                ) from None
            notes.append(f"is declared as {wanted} but {unfit}, so its values decided its type.")
    unmarked = replace(unmarked, declared=replace(column.declared, type=None))
    reasons = []
    for reader in _candidates(column, typed):
        try:
            reading = _noting(reader(unmarked, habits), marks)
            return Reading(reading.value, notes + reading.notes)
        except Unfit as unfit:
            reasons.append(f"stays text, because it {unfit}.")
    missing = [] if typed else _missing_among_words(column, usual_marks)
    return _noting(Reading(_without(column.text, missing), notes + reasons), missing)


def _candidates(column: Written, typed: bool) -> list[_Reader]:
    """The types worth trying: those that most of the values, and the name, allow."""
    found, words = column.survey, column.words
    kinds, total = found.kinds, found.count(found.kinds)
    digits = kinds <= {"integer", "whole", "long", *numbers.CODES}
    if not kinds:
        return []
    if digits and (is_postal_name(column.name) or (not typed and kinds & numbers.CODES)):
        return [_as_code]
    if typed and not column.declared.missing_values:
        return [as_date] if kinds == {"date"} and not found.styled else []
    if kinds == {"boolean"}:
        return [_as_boolean]
    if kinds == {"time"}:
        return [] if _SPAN_WORDS.intersection(words) else [as_time]
    if words[-1] in _LABEL_WORDS and not digits and kinds != {"date"}:
        return [_as_code] if kinds <= NUMERIC else []
    if words[-1] in _PHONE_WORDS or (words[-1] == "number" and _PHONE_WORDS.intersection(words)):
        return [_as_code] if kinds <= NUMERIC else []
    if found.count({"date"}) >= _NEARLY * total:
        return [as_date]
    if kinds == {"integer"} and _may_be_dates(column):
        return [as_date, as_number]
    return [as_number] if found.count(NUMERIC) >= _NEARLY * total else []


def _may_be_dates(column: Written) -> bool:
    words = column.words
    named = "per" not in words and (words[-1] in _DATE_WORDS or words[0] == "date")
    counts = words[-1] in ("id", "key", "count") or (words[-1] == "day" and len(words) > 1)
    return named and not counts and len(column.survey.of({"integer"})[0].example) in (5, 8)


def _as_code(column: Written, _habits: Habits) -> Reading:
    """Digits that label something. A spreadsheet may have saved 10115 as 10115.0."""
    text, found = column.text, column.survey
    if "whole" in found.kinds and is_postal_name(column.name):
        text = sql(r"regexp_replace($text, '\.0$', '')", text=text)
    codes = found.of(numbers.CODES)
    why = (
        f"a number would not keep {quoted(codes[0].example)}"
        if codes
        else "it is named like a code"
    )
    return Reading(text, [f"stays text, because {why}."])


def _as_boolean(column: Written, habits: Habits) -> Reading:
    word = sql("lower($text)", text=column.text)
    other = sql("$word NOT IN ($words)", word=word, words=_TRUE + _FALSE)
    if column.survey.kinds - {"boolean"} and habits.any_row(other):
        raise Unfit("holds values other than true and false, yes and no, or 1 and 0")
    return Reading(sql("$word IN ($true)", word=word, true=_TRUE))


def _missing_among_words(column: Written, usual: set[str]) -> list[Seen]:
    """NA is also Namibia, North America and sodium."""
    marks = _ALWAYS_MISSING | usual
    if "initials" in column.survey.kinds or _PLACE_WORDS.intersection(column.words):
        marks = marks - {"NA"}
    return [seen for seen in column.survey.of({"mark"}) if seen.detail in marks]


def _without(text: exp.Expr, marks: list[Seen]) -> exp.Expr:
    if not marks:
        return text
    written = [seen.detail for seen in marks]
    return sql("CASE WHEN $text NOT IN ($marks) THEN $text END", text=text, marks=written)


def _noting(reading: Reading, marks: list[Seen]) -> Reading:
    if marks:
        count = counted(sum(seen.count for seen in marks), "cell")
        reading.notes.append(f"has {count} read as missing: {listing(s.detail for s in marks)}.")
    return reading


def _only(items: Iterable[_T | None]) -> _T | None:
    found = {item for item in items if item}
    return found.pop() if len(found) == 1 else None


_READERS: dict[str, _Reader] = {
    "integer": as_number,
    "number": as_number,
    "boolean": _as_boolean,
    "date": as_date,
    "datetime": as_date,
    "time": as_time,
}
