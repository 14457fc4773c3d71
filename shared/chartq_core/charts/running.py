"""Measures that run along the first dimension: cumulative ones and rolling means."""

from dataclasses import replace

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.measures import Aggregate, Measure, adds_up
from chartq_core.charts.periods import fill_gaps
from chartq_core.charts.splits import spreads_rows
from chartq_core.charts.summaries import Summary
from chartq_core.errors import Invalid
from chartq_core.sql.trees import select, sql


def require_accumulable(on: Drawing, value: str | None, aggregate: Aggregate | None) -> None:
    if not adds_up(on, value, aggregate) and (on.table.cube or aggregate in ("mean", "median")):
        raise Invalid(
            "not_additive",
            "That measure does not accumulate. Use the aggregate sum, count, distinct, min or "
            "max, or leave cumulative out.",
        )


def first_only(on: Drawing, x: Dimension, value: str | None) -> Dimension:
    """A row that a join puts at several places must enter a running total once."""
    if not spreads_rows(on, x.field.reference, value):
        return x
    on.note(f"A row with several values of {x.field.label} is counted from the first.")
    return replace(x, pick=replace(x.pick, collapse=lambda node: exp.Min(this=node)))


def accumulate(on: Drawing, summary: Summary, stepwise: bool | None) -> Summary:
    """Each value so far. Unless `stepwise` is None, gaps are filled first: see `fill_gaps`."""
    (x, *others), size = summary.dimensions, summary.measures[0]
    series = [dimension.column for dimension in others]
    source = _newcomers(on, summary) if size.aggregate == "distinct" else summary.name
    if stepwise is not None:
        source = fill_gaps(on, source, summary.dimensions, size, stepwise)
    total = sql(
        "SUM($value) OVER (PARTITION BY $series ORDER BY $x ROWS UNBOUNDED PRECEDING)",
        value=size.column,
        series=series,
        x=x.order,
    )
    if size.aggregate in ("min", "max"):
        total.set("this", size.over_rows())
    title = f"Cumulative {size.phrase.removeprefix('total ')}"
    return _with_values(on, summary, source, total, size.retitled(title))


def rolling_mean(on: Drawing, summary: Summary, window: int) -> Summary:
    """The mean of each period's value and those before it, from the first full window on."""
    (x, *others), size = summary.dimensions, summary.measures[0]
    step = x.unit or "step"
    source = fill_gaps(on, summary.name, summary.dimensions, size, stepwise=True)
    mean = sql(
        "CASE WHEN ROW_NUMBER() OVER (PARTITION BY $series ORDER BY $x) > $before"
        " THEN AVG($value) OVER (PARTITION BY $series ORDER BY $x"
        " ROWS BETWEEN $before PRECEDING AND CURRENT ROW) END",
        value=size.column,
        series=[dimension.column for dimension in others],
        x=x.column,
        before=window - 1,
    )
    empty = "counts as zero" if size.zero_when_empty else "is left out of the mean"
    on.note(
        f"Each point is the mean of {window} {step}s, ending with its own, so the line starts "
        f"once that many have passed. Any {step} with no rows {empty}."
    )
    averaged = replace(size, aggregate="mean", additive=False)
    title = f"{window}-{step} rolling mean of {size.phrase}"
    return _with_values(on, summary, source, mean, averaged.retitled(title))


def _newcomers(on: Drawing, summary: Summary) -> exp.Identifier:
    """How many values are first seen in each group, since distinct counts do not add up."""
    (x, *others), size = summary.dimensions, summary.measures[0]
    series = [dimension.column for dimension in others]
    seen = select(
        "SELECT DISTINCT $keys, $value FROM $rows",
        keys=[x.column, *series],
        value=size.column,
        rows=summary.rows.name,
    )
    counted = select(
        "SELECT $keys, COUNT(IF(visit = 1, $value, NULL)) AS $name FROM"
        " (SELECT *, ROW_NUMBER() OVER (PARTITION BY $each ORDER BY $x) AS visit FROM $seen)"
        " AS visits GROUP BY $keys",
        keys=[x.column, *series],
        value=size.column,
        name=size.column.this,
        each=[*series, size.column],
        x=x.order,
        seen=on.stage("seen", seen),
    )
    return on.stage("newcomers", counted)


def _with_values(
    on: Drawing, summary: Summary, source: exp.Identifier, value: exp.Expr, size: Measure
) -> Summary:
    query = select(
        "SELECT $keys, $value AS $name FROM $source",
        keys=[dimension.column for dimension in summary.dimensions],
        value=value,
        name=size.column.this,
        source=source,
    )
    return replace(summary, name=on.stage("running", query), measures=[size])
