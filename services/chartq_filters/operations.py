"""Apply a planner's operations to the active filters, or reject them all."""

from chartq_core.charts.dimensions import MISSING
from chartq_core.contracts.filters import MAX_FILTERS, Filter, with_ids
from chartq_core.contracts.outcomes import FilterChange, FilterData
from chartq_core.data.fields import resolve
from chartq_core.data.handle import DataHandle
from chartq_core.data.literals import LARGEST_EXACT, as_value
from chartq_core.data.rules import Rule, make_rule
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.planners.tools import Operation
from chartq_filters.matches import require_matches


def apply_operations(
    data: DataHandle, active: list[Filter], operations: list[Operation]
) -> list[FilterData]:
    """One outcome for each operation, each with the whole active set after it."""
    changes = []
    given = active
    for operation in operations:
        subject, active = _apply(data, active, operation, given)
        kept = [subject] if subject in active else []
        notes = data.with_filters(kept).filter_notes
        change = FilterChange(op=operation.op, filter=subject, filters=active, notes=notes)
        changes.append(FilterData(arguments=change))
    if len(active) > MAX_FILTERS:
        raise Invalid("too_many_filters", f"At most {MAX_FILTERS} filters can be active.")
    after = data.with_filters(active)
    for rule in after.rules:
        if rule.filter not in given:
            require_matches(after, rule)
    return changes


def _apply(
    data: DataHandle, active: list[Filter], operation: Operation, given: list[Filter]
) -> tuple[Filter | None, list[Filter]]:
    if operation.op == "clear":
        return None, [kept for kept in active if kept.origin == "host"]
    if operation.filter is None or operation.op == "remove":
        old = _changeable(active, operation.id)
        return old, [kept for kept in active if kept is not old]
    new = _checked(data, operation.filter)
    if operation.op == "modify":
        old = _changeable(active, operation.id)
        new = new.model_copy(update={"id": old.id})
        return new, [new if kept is old else kept for kept in active]
    for kept in active:
        if kept.same_as(new):
            return kept, active
    # An id that this turn has removed is not used again, lest a client confuse the two.
    new = with_ids([*given, *active, new])[-1]
    return new, [*active, new]


def _changeable(active: list[Filter], wanted: str | None) -> Filter:
    found = next((kept for kept in active if kept.id == wanted), None)
    if found is None:
        raise Invalid(
            "unknown_filter",
            f"No active filter has the id {quoted(wanted)}. "
            f"The active ones are {listing(kept.id for kept in active)}.",
        )
    if found.origin == "host":
        raise Invalid(
            "host_filter",
            f"The filter on {quoted(found.field)} is set by the page, and cannot be changed here.",
        )
    return found


def _checked(data: DataHandle, proposed: Filter) -> Filter:
    """The filter as the client should store it: the planner's own, with exact names and types."""
    if proposed.point_values and MISSING in proposed.point_values:
        # A server that enforces the tool's schema cannot write null in a list of strings.
        held = resolve(data.catalog, data.catalog.table(proposed.entity), proposed.field).column
        points = [v for v in proposed.point_values if v != MISSING or v in held.values] + [None]
        proposed = proposed.model_copy(update={"point_values": points})
    rule = make_rule(data.catalog, proposed, data.time_zone)
    data.require_values(rule.field, proposed.point_values or [])
    exact: dict[str, object] = {
        "id": None,
        "origin": "chat",
        "entity": data.catalog.table(proposed.entity).name,
        "field": rule.field.reference if rule.field.path else rule.field.column.name,
        "point_values": None,
        "interval_range": None,
    }
    if proposed.scope:
        exact["scope"] = proposed.scope.model_copy(update={"entity": rule.subject.name})
    if proposed.point_values:
        exact["point_values"] = [_typed(rule, value) for value in proposed.point_values]
    elif span := proposed.interval_range:
        bounds = {"min": _typed(rule, span.min), "max": _typed(rule, span.max)}
        exact["interval_range"] = span.model_copy(update=bounds)
    return proposed.model_copy(update=exact)


def _typed(rule: Rule, value: str | bool | int | float | None) -> object:
    if value is None or rule.field.column.temporal:
        return value and str(value)
    typed = as_value(rule.field.column, value)
    # JavaScript would round it.
    return str(typed) if isinstance(typed, int) and abs(typed) > LARGEST_EXACT else typed
