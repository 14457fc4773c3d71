"""The points of a scatter plot: one for each row, or one for each value of a field."""

from dataclasses import dataclass, replace

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Frame, Pick, count_rows, frame, present
from chartq_core.charts.measures import Aggregate, Measure, measure, quantity
from chartq_core.charts.outputs import Output
from chartq_core.charts.splits import split
from chartq_core.charts.spreads import number, same_group
from chartq_core.charts.summaries import summarise
from chartq_core.sql.trees import column, named, select, sql


@dataclass(frozen=True)
class Points:
    rows: Frame
    picks: list[Pick]
    """What a point holds besides its groups. None is missing."""
    outputs: dict[str, Output]
    """By role: `x`, `y`, and perhaps `size` and `per`."""


def of_rows(on: Drawing, bound: dict[str, str], groups: list[Dimension]) -> Points:
    picks = [quantity(on, role, reference) for role, reference in bound.items()]
    rows = frame(on, [*picks, *(group.pick for group in groups)], [pick.field for pick in picks])
    return Points(present(on, rows, picks), picks, {pick.role: number(on, pick) for pick in picks})


def of_values(
    on: Drawing,
    per: str,
    bound: dict[str, tuple[str | None, Aggregate | None]],
    by: list[Dimension],
) -> Points:
    """An axis that names `per` itself shows its value, and one that names nothing counts rows."""
    measures = [
        _itself(on, per, role)
        if reference == per and aggregate not in ("count", "distinct")
        else measure(on, reference, aggregate, role)
        for role, (reference, aggregate) in bound.items()
    ]
    point = split(on, "per", per, most=None)
    keys = [dimension.column for dimension in (point, *by)]
    # Each table's measures are aggregated over its own rows, so that none is counted twice.
    by_table: dict[object, list[Measure]] = {}
    for each in measures:
        by_table.setdefault(each.pick.field.path if each.pick else (), []).append(each)
    first, *others = (summarise(on, [point, *by], own) for own in by_table.values())
    joined = first.name
    for other in others:
        both = select(
            "SELECT a.*, $added FROM $joined AS a JOIN $other AS b ON $same",
            added=[column(each.role, "b") for each in other.measures],
            joined=joined,
            other=other.name,
            same=same_group(keys, "a", "b"),
        )
        joined = on.stage("joined", both)
    columns = [named(point.output.value.copy(), "per"), *keys[1:], *(m.column for m in measures)]
    labelled = select("SELECT $columns FROM $joined", columns=columns, joined=joined)
    rows = Frame(on.stage("points", labelled), first.rows.table, repeats=False, whole=False)
    picks = [Pick(m.role, m.pick.field if m.pick else point.field) for m in measures]
    outputs = {each.role: each.output for each in measures}
    outputs["per"] = replace(point.output, value=column("per"))
    return Points(_complete(on, rows, measures), [*picks, Pick("per", point.field)], outputs)


def _itself(on: Drawing, reference: str, role: str) -> Measure:
    pick = quantity(on, role, reference)
    return Measure(role, "min", pick, number(on, pick), additive=False)


def _complete(on: Drawing, rows: Frame, measures: list[Measure]) -> Frame:
    lacking = [m for m in measures if m.pick and m.pick.field.may_be_missing]
    if not lacking:
        return rows
    absent = sql("$v IS NULL", v=lacking[0].column)
    for each in lacking[1:]:
        absent = sql("$absent OR $v IS NULL", absent=absent, v=each.column)
    if (count := count_rows(on, rows, absent)) != 0:
        titles = " or ".join(each.title for each in lacking)
        on.note(f"Points with no {titles} are left out{f' ({count:,})' if count else ''}.")
    kept = select("SELECT * FROM $rows WHERE NOT $absent", rows=rows.name, absent=absent)
    return replace(rows, name=on.stage("complete", kept))
