"""How many reach each stage, from each of the shapes in which a funnel's data comes."""

from dataclasses import dataclass, replace

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension, lookup, position
from chartq_core.charts.drawing import Drawing, descending
from chartq_core.charts.frames import Pick, frame, note_missing, present
from chartq_core.charts.measures import Measure, counted_noun, measure
from chartq_core.charts.outputs import Output
from chartq_core.charts.periods import whole_numbers
from chartq_core.charts.splits import split
from chartq_core.charts.spreads import grouped, same_group
from chartq_core.charts.summaries import side_by_side, summarise
from chartq_core.charts.tables import stacked
from chartq_core.data.catalog import Scalar
from chartq_core.data.literals import as_value
from chartq_core.errors import Invalid, quoted
from chartq_core.sql.trees import column, named, select, sql

MAX_STAGES = 20


@dataclass(frozen=True)
class Stages:
    name: exp.Identifier
    """A stage of the query with the columns `stage`, `value` and those of the panels."""
    label: Output
    size: Output
    order: list[exp.Expr]


def as_found(on: Drawing, reference: str, size: Measure, by: list[Dimension]) -> Stages:
    """No steps were listed, so every value is one."""
    stage = split(on, "stage", reference, most=MAX_STAGES)
    summary = summarise(on, [stage, *by], [size])
    note_missing(on, summary.rows, [stage.pick])
    known = select(
        "SELECT *, SUM(value) OVER (PARTITION BY stage) AS overall FROM $grouped"
        " WHERE stage IS NOT NULL",
        grouped=summary.name,
    )
    order = [stage.order] if stage.ordered else [descending(column("overall")), stage.order]
    basis = "their natural order" if stage.ordered else "order of size"
    on.note(f"No steps were given, so the stages are in {basis}, and each is counted on its own.")
    return Stages(on.stage("staged", known), stage.output, size.output, order)


def listed(
    on: Drawing,
    reference: str,
    steps: list[Scalar],
    size: Measure,
    current: bool,
    by: list[Dimension],
) -> Stages:
    """Each step's rows. If those hold a `current` stage, the later steps' rows count too."""
    stage = _steps(on, reference, steps)
    if current:
        furthest = replace(stage.pick, collapse=lambda node: exp.Max(this=node))
        stage = replace(stage, pick=furthest)
        on.note("Each row is at one stage now, and counts for that one and all before it.")
    summary = summarise(on, [replace(stage, merges=current), *by], [size])
    reached = _every_step(on, summary.name, len(steps), by, onward=current)
    return Stages(reached, stage.output, size.output, [stage.column])


def followed(
    on: Drawing,
    reference: str,
    steps: list[Scalar],
    subject: str,
    time: str | None,
    by: list[Dimension],
) -> Stages:
    """From an event log: the subjects that did each step and all the steps before it."""
    stage, who = _steps(on, reference, steps), Pick("subject", on.field(subject))
    needed = [who, *([Pick("moment", on.field(time))] if time else [])]
    events = present(on, frame(on, [stage.pick, *needed, *(d.pick for d in by)]), needed).name
    # Taking the earliest event that can serve for each step leaves the most for the next ones.
    moment = sql("this.moment") if time else sql("0")
    keys = [d.column for d in by]
    counts: list[exp.Query] = []
    before = None
    for number in range(len(steps)):
        done = select(
            "SELECT this.subject, MIN($moment) AS moment FROM $events AS this"
            " WHERE this.stage = $number GROUP BY this.subject",
            moment=moment,
            events=events,
            number=number,
        )
        done = grouped(done, [column(d.pick.role, "this") for d in by])
        if before:
            after = sql("this.subject = earlier.subject AND $m >= earlier.moment", m=moment)
            done.join(
                exp.Table(this=before.copy()).as_("earlier"),
                on=exp.and_(after, same_group(keys, "this", "earlier")),
                copy=False,
            )
        before = on.stage(f"step_{number + 1}", done)
        tally = select("SELECT $n AS stage, COUNT(*) AS value FROM $s", n=number, s=before)
        counts.append(grouped(tally, keys))
    when = f"in that order by {needed[1].field.label}" if time else "in any order of time"
    on.note(f"Each {who.field.label} counts at a step only with all the steps before it, {when}.")
    size = on.output(
        "count", f"Number of distinct {counted_noun(who.field.label)}", column("value")
    )
    reached = _every_step(on, on.stage("counted", stacked(counts)), len(steps), by)
    return Stages(reached, stage.output, size, [stage.column])


def from_columns(on: Drawing, references: list[str], by: list[Dimension]) -> Stages:
    """A column for each stage: numbers and flags are summed, and other values are counted."""
    fields = [on.field(reference) for reference in references]
    summed = [f.column.type == "boolean" or f.column.role == "measure" for f in fields]
    sizes = [
        measure(on, field.reference, "sum" if adds or on.table.cube else "count", f"c{number}")
        for number, (field, adds) in enumerate(zip(fields, summed, strict=True))
    ]
    if not all(summed):
        on.note("A stage whose column holds no quantity counts the rows that have a value in it.")
    totals = side_by_side(on, by, sizes).name
    counts: list[exp.Query] = [
        select(
            "SELECT $number AS stage, $value FROM $totals",
            number=number,
            value=named(sql("CAST($size AS DOUBLE)", size=size.column), "value"),
            totals=totals,
        ).select(*(d.column for d in by))
        for number, size in enumerate(sizes)
    ]
    names = lookup(column("stage"), {number: field.label for number, field in enumerate(fields)})
    label = on.output("stage", "stage", names, "ordinal")
    size = on.output("total", "Total", column("value"))
    return Stages(on.stage("reached", stacked(counts)), label, size, [column("stage")])


def _every_step(
    on: Drawing, counted: exp.Identifier, steps: int, by: list[Dimension], onward: bool = False
) -> exp.Identifier:
    """Zero where nobody reached a step. With `onward`, those at later steps count too."""
    reached = select(
        "SELECT n AS stage, COALESCE(SUM(IF($match, value, NULL)), 0) AS value FROM $steps"
        " GROUP BY n",
        steps=whole_numbers(on, steps - 1),
        match=sql("stage >= n" if onward else "stage = n"),
    )
    reached.join(
        exp.Table(this=counted), on=exp.true(), join_type="inner" if by else "left", copy=False
    )
    return on.stage("reached", grouped(reached, [d.column for d in by]))


def _steps(on: Drawing, reference: str, steps: list[Scalar]) -> Dimension:
    field = on.field(reference)
    if field.column.temporal:
        raise Invalid("invalid_arguments", f"{quoted(reference)} holds dates, not stages.")
    on.note(*on.data.require_values(field, steps))
    values = tuple(as_value(field.column, step) for step in steps)
    if len(set(values)) < len(values):
        raise Invalid("invalid_arguments", "Name each of the steps once.")
    if field.may_be_missing or field.column.distinct != len(values):
        on.note(f"Any rows whose {field.label} is not among the steps are left out.")
    names = lookup(column("stage"), dict(enumerate(map(str, steps))))
    return Dimension(
        Pick("stage", field, lambda node: position(node, values)),
        on.output(field.column.name, field.label, names, "ordinal"),
        count=len(values),
        ordered=True,
    )
