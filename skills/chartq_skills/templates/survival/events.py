"""Read which rows record an event."""

from collections.abc import Sequence

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Pick
from chartq_core.data.catalog import Column, Scalar
from chartq_core.data.literals import as_value
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import sql


def indicator(on: Drawing, reference: str, values: Sequence[Scalar | None] | None) -> Pick:
    """The column `event`: 1 for the event, 0 for censoring, and null if that is unknown."""
    if values:
        pick = matching(on, "event", reference, values)
        if pick.field.may_be_missing and None not in values:
            on.note(f"Any subject with no {pick.field.label} counts as censored.")
        return pick
    field = on.field(reference)
    if not is_indicator(field.column):
        held = f" It holds {listing(field.column.values)}." if field.column.values else ""
        raise Invalid(
            "not_an_event",
            f"{quoted(reference)} is not a 0/1 or boolean column. Name the values that mean the "
            f"event in event_values, or choose another column.{held}",
        )
    if field.column.type == "boolean":
        return Pick("event", field, lambda node: sql("CAST($v AS INTEGER)", v=node))
    return Pick("event", field, lambda node: sql("CASE $v WHEN 1 THEN 1 WHEN 0 THEN 0 END", v=node))


def matching(on: Drawing, role: str, reference: str, values: Sequence[Scalar | None]) -> Pick:
    """1 where the field has one of the values, and otherwise 0."""
    field = on.field(reference)
    if field.column.temporal:
        raise Invalid(
            "not_an_event", f"{quoted(reference)} holds dates. Name a column of statuses or events."
        )
    on.note(*on.data.require_values(field, values))
    typed = [None if value is None else as_value(field.column, value) for value in values]
    test = (
        "IF($v IN ($values) OR $v IS NULL, 1, 0)" if None in typed else "IF($v IN ($values), 1, 0)"
    )

    def shape(node: exp.Expr) -> exp.Expr:
        return sql(test, v=node, values=typed)

    return Pick(role, field, shape)


def is_indicator(target: Column) -> bool:
    """Whether, as far as its profile tells, a column holds only 0 and 1 or true and false."""
    known = [v for v in (target.minimum, target.maximum, *target.values) if v is not None]
    binary = target.numeric and all(v in (0, 1) for v in known) and (target.distinct or 0) <= 2
    return binary or target.type == "boolean"
