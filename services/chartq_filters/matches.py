"""A planner's filter never silently matches nothing."""

from chartq_core.data.handle import DataHandle
from chartq_core.data.literals import as_period, as_value
from chartq_core.data.rules import Rule
from chartq_core.errors import Invalid, listing, quoted


def require_matches(data: DataHandle, rule: Rule) -> None:
    """`data` carries all the filters that would be active, and `rule` is a new one of them."""
    others = [other for other in data.rules if other is not rule]
    if data.has_rows:
        if data.keeps_rows(rule.subject.name):
            return
        if not others or not data.with_filters([rule.filter]).keeps_rows(rule.subject.name):
            raise _matches_nothing(rule)
        raise _contradicts(rule, data.narrowing.reaching(rule.subject.name))
    if _outside_the_range(rule):
        raise _matches_nothing(rule)
    if rivals := [other for other in others if _disjoint(rule, other)]:
        raise _contradicts(rule, rivals)


def _matches_nothing(rule: Rule) -> Invalid:
    column = rule.field.column
    extent = ""
    if column.minimum is not None:
        extent = f" {quoted(column.name)} runs from {column.minimum} to {column.maximum}."
    return Invalid("no_matches", f"No rows match: {rule.describe()}.{extent}")


def _contradicts(rule: Rule, others: list[Rule]) -> Invalid:
    rivals = (f"{other.filter.id}: {other.describe()}" for other in others if other is not rule)
    return Invalid(
        "no_matches",
        f"No rows match {quoted(rule.describe())} together with {listing(rivals)}. "
        "If it is meant to replace one of those, modify that one.",
    )


def _is_plain(rule: Rule) -> bool:
    return not (rule.filter.exclude or rule.filter.scope)


def _outside_the_range(rule: Rule) -> bool:
    span, column = rule.filter.interval_range, rule.field.column
    low, high = column.minimum, column.maximum
    if span is None or low is None or high is None or not _is_plain(rule):
        return False
    if column.numeric and not (isinstance(low, str) or isinstance(high, str)):
        least, most = (b if b is None else float(as_value(column, b)) for b in (span.min, span.max))
        above = least is not None and (least >= high if span.min_exclusive else least > high)
        return above or (most is not None and (most <= low if span.max_exclusive else most < low))
    if column.temporal and isinstance(low, str) and isinstance(high, str):
        # By whole days, since the client's range says nothing of time zones.
        if span.min is not None and as_period(column, span.min)[0].isoformat()[:10] > high[:10]:
            return True
        if span.max is not None:
            start, end = as_period(column, span.max)
            return (end or start).isoformat()[:10] < low[:10]
    return False


def _disjoint(one: Rule, other: Rule) -> bool:
    a, b = one.filter.point_values, other.filter.point_values
    same = one.field.column is other.field.column and one.field.path == other.field.path
    comparable = same and _is_plain(one) and _is_plain(other) and not one.field.column.temporal
    return bool(comparable and a and b and not set(map(str, a)) & set(map(str, b)))
