"""Turn each form of input into subjects: a duration, whether it ended in the event, a stratum."""

from dataclasses import dataclass, replace

from sqlglot import exp

from chartq_core.charts.cubes import require_additive
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Pick, frame
from chartq_core.charts.measures import measure, quantity
from chartq_core.charts.time_units import timestamp
from chartq_core.data.relations import between, fans_out
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import named, select, sql

from .events import indicator, matching
from .parameters import Arguments

_SECONDS_A_YEAR = 365.25 * 86400

# A subject with several rows ends at its first event, or else is censored at its last row.
_FOLDED = """
SELECT IF(MAX(event) = 1, MIN(IF(event = 1, duration, NULL)), MAX(duration)) AS duration,
       MAX(event) AS event, 1 AS weight
FROM $rows WHERE subject IS NOT NULL GROUP BY subject
"""
_STARTED = """
SELECT *, MIN(IF($starts, moment, NULL)) OVER (PARTITION BY subject) AS start_at
FROM $rows WHERE subject IS NOT NULL
"""
# An end that is undated, or that only precedes the start, leaves a duration that is then refused.
_SPANS = """
SELECT MAX(event) AS event, 1 AS weight, (IF(
    MAX(event) = 1,
    COALESCE(MIN(IF(event = 1 AND moment >= start_at, moment, NULL)),
             MAX(IF(event = 1, moment, NULL))),
    $last
) - MIN(start_at)) / $unit AS duration
FROM $rows GROUP BY subject
"""


@dataclass(frozen=True)
class Subjects:
    name: exp.Identifier
    """A stage with `duration`, `event`, `weight` and perhaps `stratum`, any of them null."""
    time_title: str
    clean: bool
    """Whether the profiles show that every subject can be used."""
    duration_label: str = "duration"


def subjects(on: Drawing, given: Arguments, stratum: Dimension | None) -> Subjects:
    if given.count and (given.subject or given.time):
        raise Invalid("invalid_arguments", "count goes with duration, not with subject or time.")
    if on.table.cube and (given.subject or given.time):
        raise Invalid(
            "needs_rows",
            f"{quoted(on.table.name)} is a cube, so it holds no subjects. Set duration and event "
            f"to two of its dimensions: {listing(on.table.cube.dimensions)}.",
        )
    if given.duration and not (given.time or given.start_values or given.last_seen):
        return _of_durations(on, given, given.duration, stratum)
    if given.time and not given.duration:
        return _of_log(on, given, given.time, stratum)
    raise Invalid(
        "invalid_arguments",
        "Give either duration and event, or, for a log of events, time, subject, event, "
        "start_values and event_values, with last_seen if another column records that.",
    )


def _of_durations(
    on: Drawing, given: Arguments, reference: str, stratum: Dimension | None
) -> Subjects:
    duration = quantity(on, "duration", reference)
    event = indicator(on, given.event, given.event_values)
    if fans_out(between(duration.field.path, event.field.path)):
        event = replace(event, collapse=lambda node: exp.Max(this=node))
        on.note(f"A subject has the event if any of its rows in {event.field.table.label} does.")
    by = [duration, event, *([stratum.pick] if stratum else [])]
    weights = _weights(on, given.count, by)
    who = _subject(on, given.subject) if given.subject else None
    if who:
        _require_timed(event, duration, who)
    measured = [pick.field for pick in (duration, *weights)]
    rows = frame(on, [*by, *weights, *([who] if who else [])], measured).name
    if who:
        rows = _per_subject(on, select(_FOLDED, rows=rows), stratum)
    elif not weights:
        rows = on.stage("subjects", select("SELECT *, 1 AS weight FROM $rows", rows=rows))
    low = duration.field.column.minimum
    clean = (
        isinstance(low, int | float) and low >= 0 and not (weights or duration.field.may_be_missing)
    )
    known = bool(given.event_values) or not event.field.may_be_missing
    label = duration.field.label
    return Subjects(rows, label, clean and known and on.data.has_rows, label)


def _weights(on: Drawing, reference: str | None, by: list[Pick]) -> list[Pick]:
    if not on.table.cube:
        return [quantity(on, "weight", reference)] if reference else []
    for pick in by:
        if pick.field.column.name in on.table.cube.measures and not pick.field.path:
            raise Invalid(
                "not_a_dimension",
                f"{quoted(pick.field.reference)} is a measure of the cube. Its dimensions are "
                f"{listing(on.table.cube.dimensions)}.",
            )
    try:
        counts = measure(on, reference, None if reference else "count", "weight").pick
    except Invalid:
        raise Invalid(
            "not_a_measure",
            f"{quoted(on.table.name)} is a cube, so count must name the measure that counts its "
            f"subjects: one of {listing(on.table.cube.measures)}.",
        ) from None
    assert counts
    require_additive(on, counts.field, [pick.field for pick in by], merged=True)
    return [counts]


def _of_log(on: Drawing, given: Arguments, reference: str, stratum: Dimension | None) -> Subjects:
    moment = _moment(on, "moment", reference)
    dated = moment.field.column.temporal
    ends = given.event_values
    event = matching(on, "event", given.event, ends) if ends else indicator(on, given.event, None)
    who = _subject(on, given.subject or _only_key(on))
    _require_timed(event, moment, who)
    picks = [moment, event, who, *([stratum.pick] if stratum else [])]
    if given.start_values:
        if shared := set(map(str, given.start_values)) & set(map(str, ends or [])):
            raise Invalid("invalid_arguments", f"{listing(shared)} cannot both start and end.")
        picks.append(matching(on, "starts", given.event, given.start_values))
    else:
        on.note("As no start_values were given, a subject starts at its first row.")
    last = sql("MAX(moment)")
    if given.last_seen:
        seen = _moment(on, "seen", given.last_seen)
        if seen.field.column.temporal != dated:
            raise Invalid("invalid_arguments", "time and last_seen must both be dates, or numbers.")
        picks.append(replace(seen, collapse=lambda node: exp.Max(this=node)))
        last = sql("GREATEST(MAX(moment), COALESCE(MAX(seen), MAX(moment)))")
    later = f", or at its {seen.field.label} if that is later" if given.last_seen else ""
    on.note(f"A subject with no end event is censored at its last row{later}.")
    if who.field.path or moment.field.path or moment.field.table.foreign_keys:
        on.note(f"Only subjects with a row in {moment.field.table.label} are counted.")
    rows = frame(on, picks, [moment.field, event.field]).name
    starts = sql("starts = 1" if given.start_values else "TRUE")
    started = on.stage("started", select(_STARTED, starts=starts, rows=rows))
    spans = select(_SPANS, last=last, unit=_SECONDS_A_YEAR if dated else 1, rows=started)
    title = "Years since start" if dated else f"{moment.field.label} since start"
    return Subjects(_per_subject(on, spans, stratum), title, False, "dated start or end")


def _moment(on: Drawing, role: str, reference: str) -> Pick:
    """A number, or a date in seconds."""
    field = on.field(reference)
    if not field.column.temporal:
        return quantity(on, role, reference)
    return Pick(role, field, lambda node: sql("EXTRACT(epoch FROM $t)", t=timestamp(node)))


def _subject(on: Drawing, reference: str) -> Pick:
    field = on.field(reference)
    if fans_out(field.path):
        raise Invalid(
            "invalid_arguments",
            f"A row has several values of {quoted(reference)}, so it cannot be the subject.",
        )
    if field.may_be_missing:
        on.note(f"Any rows with no {field.label} are left out.")
    return Pick("subject", field)


def _require_timed(event: Pick, time: Pick, who: Pick) -> None:
    """An event that is the same on all of a subject's rows would seem to happen at the first."""
    step = between(time.field.path, event.field.path)[:1]
    if not step or not step[0].up:
        return
    to_subject = between(time.field.path, who.field.path)
    if to_subject[:1] == step or (not to_subject and who.field.column.name in step[0].key.fields):
        raise Invalid(
            "not_an_event",
            f"{quoted(event.field.reference)} describes a subject, and does not say at which "
            f"{time.field.label} the event came. Name an event in {quoted(time.field.table.name)}, "
            f"or a duration in {quoted(event.field.table.name)}.",
        )


def _only_key(on: Drawing) -> str:
    keys = on.table.foreign_keys
    if len(keys) != 1 or len(keys[0].fields) != 1:
        raise Invalid(
            "invalid_arguments",
            "subject must name the column that tells whose event a row is: one of "
            f"{listing(own.name for own in on.table.columns)}.",
        )
    on.note(f"Subjects are told apart by {keys[0].fields[0]}.")
    return keys[0].fields[0]


def _per_subject(on: Drawing, query: exp.Select, stratum: Dimension | None) -> exp.Identifier:
    if stratum:
        assert stratum.pick.collapse
        query.select(named(stratum.pick.collapse(stratum.column), stratum.pick.role), copy=False)
    return on.stage("subjects", query)
