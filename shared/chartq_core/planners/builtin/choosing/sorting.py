"""Write a question's order as arguments: a sort, a top or bottom cut, a limit."""

from chartq_core.charts.template import Template
from chartq_core.planners.builtin.choosing.binding import Arguments, Binding, Misfit, counts_ones
from chartq_core.planners.builtin.choosing.uses import Use
from chartq_core.planners.builtin.grammar.reading import Order
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.vocabulary import Vocabulary

_READABLE_RANKING = 25
_LEADERS = 10
_AXES = ("category", "axis")


def put_order(
    arguments: Arguments,
    template: type[Template],
    binding: Binding,
    uses: list[Use],
    order: Order,
    vocabulary: Vocabulary,
) -> float:
    """Returns what the order adds to the score. Raises `Misfit`."""
    parameters, words = template.parameters(), vocabulary.templates[template.name]
    key = next((use for use in reversed(uses) if "sort" in use.roles), None)
    if "descending" in parameters:
        _order_rows(arguments, template, uses, order, key)
        return 0
    if words.single:
        raise Misfit("an order")
    axes = [pair for pair in binding.filled if pair[0].parameter.binds in _AXES]
    slot, main = min(axes, key=lambda pair: not pair[0].parameter.required, default=(None, None))
    by = order.by or _sort_key(key, main, binding)
    descending = by == "value" if order.descending is None else order.descending
    count = order.count or _leaders(order, main)
    groups = [use for own, use in binding.filled if own.parameter.binds in (*_AXES, "series")]
    if count and len(groups) > 1 and any(use.marker == "each" for use in groups):
        if not (main and main.marker == "each" and descending and "rank" in parameters):
            raise Misfit("a top or bottom cut within each group")
        arguments["rank"] = count
        return 0
    # A sort by value goes by the chart's first number.
    first = binding.use_in("value")
    is_other = key and key.numeric and not (first and first.name is key.name)
    if by == "value" and is_other and "value" in parameters:
        raise Misfit("a ranking by one number and the values of another")
    if count:
        cut = "top" if descending else "bottom"
        if counts_ones(binding):
            raise Misfit("nothing to rank by")
        if order.by != "value" or not main or cut not in parameters:
            raise Misfit("a top or bottom cut")
        arguments.pop("bottom" if descending else "top", None)
        arguments[cut] = count
        if "other" in parameters:
            arguments["other"] = order.rest or words.whole
    running = slot is not None and slot.parameter.binds == "axis"
    if "sort" in parameters and not (running and by == "value" and _has_own_order(main)):
        arguments["sort"] = f"{'-' if descending else ''}{by}"
        return 0.3 * order.ranking
    unplaced = key and key.field and not (slot and slot.parameter.required)
    if unplaced or (running and (descending or by == "value")):
        raise Misfit("that order")
    return 0 if by == "label" else -0.4


def _order_rows(
    arguments: Arguments, template: type[Template], uses: list[Use], order: Order, key: Use | None
) -> None:
    if order.count and any(use.marker == "each" for use in uses):
        raise Misfit("a top or bottom cut within each group")
    arguments["descending"] = order.ranking if order.descending is None else order.descending
    if order.count and "limit" in template.parameters():
        arguments["limit"] = order.count
    if key and key.field and "order_by" in template.parameters():
        arguments["order_by"] = key.field.reference
        if key.field.reference not in arguments.get("columns", [key.field.reference]):
            arguments["columns"].append(key.field.reference)
    elif order.by == "value" and order.ranking:
        raise Misfit("nothing to rank by")


def _sort_key(key: Use | None, main: Use | None, binding: Binding) -> str:
    if key is None:
        return "label" if main and main.name and traits.is_time(main.name) else "value"
    if main and key.name is main.name and not key.aggregate:
        return "label"
    if key.aggregate or any(use.name is key.name for slot, use in binding.filled if slot.aggregate):
        return "value"
    raise Misfit("a sort by a column that it does not show")


def _leaders(order: Order, main: Use | None) -> int | None:
    """How many to keep where "which has the most" is asked of too many to read."""
    fine = main and main.unit in (None, "day", "week")
    many = fine and main and main.field and (main.field.column.distinct or 0) > _READABLE_RANKING
    return _LEADERS if order.ranking and order.by == "value" and many else None


def _has_own_order(use: Use | None) -> bool:
    return bool(use and use.field and use.field.column.type != "string")
