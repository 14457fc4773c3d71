"""What a column's profile alone says of filters, for rows that the client holds."""

from collections.abc import Iterator
from typing import Any

from chartq_core.contracts.filters import IntervalRange
from chartq_core.data.catalog import Column, Scalar
from chartq_core.data.literals import as_period, as_value
from chartq_core.data.rules import Rule
from chartq_core.errors import Invalid

Edge = tuple[Any, int]
"""A bound, and whether the edge lies just below it (-1), on it (0) or just above it (1)."""
Span = tuple[Edge | None, Edge | None]


def ruled_out(rules: list[Rule]) -> bool:
    """Whether it is certain that no row passes all these rules, which are of one field."""
    field = rules[0].field
    if field.may_be_missing and all(rule.accepts_missing for rule in rules):
        return False
    column = field.column
    spans = list(_spans(column, rules)) if column.numeric or column.temporal else []
    if column.temporal:
        listed = [r.filter.point_values for r in rules if not r.filter.exclude]
        return not _overlap(spans) or any(
            not any(_overlap([*spans, _only(column, v)]) for v in points if v is not None)
            for points in filter(None, listed)
        )
    if (candidates := _candidates(column, rules)) is None:
        return not _overlap(spans)
    return not any(_overlap([*spans, ((value, 0), (value, 0))]) for value in candidates)


def _candidates(column: Column, rules: list[Rule]) -> set[Scalar] | None:
    """The values that pass the point filters. None if they cannot be listed."""
    kept: list[set[Scalar]] = []
    left_out: set[Scalar] = set()
    if column.complete and column.type == "string":
        kept.append(set(map(str, column.values)))
    for rule in rules:
        values = {as_value(column, v) for v in rule.filter.point_values or () if v is not None}
        if rule.filter.exclude:
            left_out |= values
        elif rule.filter.point_values:
            kept.append(values)
    return set.intersection(*kept) - left_out if kept else None


def _spans(column: Column, rules: list[Rule]) -> Iterator[Span]:
    for rule in rules:
        if rule.filter.interval_range and not rule.filter.exclude:
            yield _span(column, rule.filter.interval_range)
    try:
        yield _span(column, IntervalRange(min=column.minimum, max=column.maximum))
    except Invalid:
        return  # A client's range need not be written in the column's type.


def _only(column: Column, value: Scalar) -> Span:
    return _span(column, IntervalRange(min=str(value), max=str(value)))


def _span(column: Column, span: IntervalRange) -> Span:
    return (
        None if span.min is None else _edge(column, span.min, span.min_exclusive, lower=True),
        None if span.max is None else _edge(column, span.max, span.max_exclusive, lower=False),
    )


def _edge(column: Column, bound: Scalar, strict: bool, lower: bool) -> Edge:
    if not column.temporal:
        return as_value(column, bound), strict * (1 if lower else -1)
    start, end = as_period(column, bound)
    if end is None:
        # By whole days, since the client's range says nothing of time zones.
        start, end = as_period(column, start.date().isoformat())
        strict = False
    return end if strict == lower else start, 0 if lower else -1


def _overlap(spans: list[Span]) -> bool:
    lows, highs = [low for low, _ in spans if low], [high for _, high in spans if high]
    return not (lows and highs) or max(lows) <= min(highs)
