"""Write a binding out as a template's arguments, with the order and the wishes that go with it."""

from dataclasses import replace
from typing import Any

from chartq_core.charts.splits import MAX_CATEGORIES
from chartq_core.charts.template import Template
from chartq_core.data.catalog import Table
from chartq_core.planners.builtin.choosing.binding import Binding, counts_ones
from chartq_core.planners.builtin.choosing.slots import Slot
from chartq_core.planners.builtin.choosing.uses import Use
from chartq_core.planners.builtin.grammar.reading import Order, Reading
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.vocabulary import Vocabulary

Arguments = dict[str, Any]

_READABLE_RANKING = 25
_LEADERS = 10
_DENSE_DATES = 60
_FOLDED = {"hour": "hour_of_day", "month": "month_of_year"}


class Misfit(Exception):
    """The template cannot do something that was asked. The message says what."""


def arguments_of(
    template: type[Template],
    binding: Binding,
    uses: list[Use],
    reading: Reading,
    root: Table,
    vocabulary: Vocabulary,
) -> tuple[Arguments, float]:
    """The arguments, and what they add to the binding's score."""
    arguments: Arguments = {"table": root.name}
    for slot, use in binding.filled:
        adds = vocabulary.templates[template.name].adds
        _put(
            arguments,
            slot,
            replace(use, summed=True) if adds and slot.aggregate else use,
            binding,
            vocabulary,
        )
    same = template.name == reading.previous
    kept = {k: v for k, v in reading.kept.items() if k in template.parameters()}
    portable = {k: v for k, v in kept.items() if same or k not in ("layout", "kind", "horizontal")}
    arguments = portable | arguments
    score = _grant_wishes(arguments, template, reading, vocabulary)
    if reading.order:
        score += _put_order(arguments, template, binding, uses, reading.order, vocabulary)
    return {"table": root.name} | arguments, score + _crowding(arguments, template, binding)


def _put(
    arguments: Arguments, slot: Slot, use: Use, binding: Binding, vocabulary: Vocabulary
) -> None:
    if not (use.field and use.name):
        return
    if slot.parameter.kind == "fields":
        arguments.setdefault(slot.name, []).append(use.field.reference)
    else:
        arguments[slot.name] = use.field.reference
    aggregated = slot.summarises or binding.use_in(slot.words.aggregated_with)
    if slot.aggregate and aggregated and (use.aggregate or not use.name.table.cube):
        usual = "sum" if use.summed else traits.usual_aggregate(use.name, vocabulary.lists)
        arguments[slot.aggregate] = use.aggregate or usual
    if slot.unit and (unit := _unit(slot, use, binding)):
        arguments[slot.unit] = unit
    if slot.grouping and use.grouping:
        arguments[slot.grouping] = use.grouping


def _unit(slot: Slot, use: Use, binding: Binding) -> str | None:
    assert use.name
    column = traits.column_of(use.name)
    days = traits.days_spanned(column)
    others = {
        other.unit for _, other in binding.filled if other is not use and other.name is use.name
    }
    # "By month and year" folds the months, and "by hour" over a long time means the hour of day.
    if (use.unit == "hour" and (others or days > 40)) or (use.unit == "month" and "year" in others):
        return _FOLDED[use.unit]
    crowded = (column.distinct or 0) > _DENSE_DATES and not traits.is_unique(use.name)
    if use.unit or not (column.temporal and crowded and slot.parameter.binds == "axis"):
        return use.unit
    # A trend through years of records is easier to see by month than by day.
    return "year" if days > 16 * 365 else "month" if days > 500 else None


def _grant_wishes(
    arguments: Arguments, template: type[Template], reading: Reading, vocabulary: Vocabulary
) -> float:
    score = 0.0
    for wish in reading.wishes:
        if setting := wish.settings.get(template.name):
            for name in (
                reading.kept.keys() & vocabulary.parameter(template.name, setting[0]).replaces
            ):
                arguments.pop(name, None)
            arguments[setting[0]] = setting[1]
            score += 0 if wish.met_by else 0.3
        elif not (wish.look or template.name in wish.met_by):
            raise Misfit(f'"{wish.text}"')
    return score


def _put_order(
    arguments: Arguments,
    template: type[Template],
    binding: Binding,
    uses: list[Use],
    order: Order,
    vocabulary: Vocabulary,
) -> float:
    parameters = template.parameters()
    key = next((use for use in reversed(uses) if "sort" in use.roles), None)
    if "descending" in parameters:
        if order.count and any(use.marker == "each" for use in uses):
            raise Misfit("a top or bottom cut within each group")
        arguments["descending"] = (
            order.descending if order.descending is not None else order.ranking
        )
        if order.count and "limit" in parameters:
            arguments["limit"] = order.count
        if key and key.field and "order_by" in parameters:
            arguments["order_by"] = key.field.reference
            if key.field.reference not in arguments.get("columns", [key.field.reference]):
                arguments["columns"].append(key.field.reference)
        elif order.by == "value" and order.ranking:
            raise Misfit("nothing to rank by")
        return 0
    if vocabulary.templates[template.name].single:
        raise Misfit("an order")
    axes = [pair for pair in binding.filled if pair[0].parameter.binds in _AXES]
    main = min(axes, key=lambda pair: not pair[0].parameter.required, default=None)
    by = order.by or _sort_key(key, main, binding)
    if by is None:
        raise Misfit("a sort by a column that it does not show")
    descending = by == "value" if order.descending is None else order.descending
    count, many = (
        order.count,
        main
        and main[1].unit in (None, "day", "week")
        and main[1].field
        and main[1].field.column.distinct,
    )
    if order.ranking and order.by == "value" and not count and (many or 0) > _READABLE_RANKING:
        count = _LEADERS
    groups = [use for slot, use in binding.filled if slot.parameter.binds in (*_AXES, "series")]
    if count and len(groups) > 1 and any(use.marker == "each" for use in groups):
        if not (main and main[1].marker == "each" and descending and "rank" in parameters):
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
            arguments["other"] = order.rest or vocabulary.templates[template.name].whole
    running = main and main[0].parameter.binds == "axis"
    if (
        running
        and by == "value"
        and main
        and main[1].field
        and main[1].field.column.type != "string"
    ):
        raise Misfit("that order")
    if "sort" in parameters:
        arguments["sort"] = f"{'-' if descending else ''}{by}"
        return 0.3 * order.ranking
    if running and (descending or by == "value"):
        raise Misfit("that order")
    if key and key.field and not (main and main[0].parameter.required):
        raise Misfit("that order")
    return 0 if by == "label" else -0.4


_AXES = ("category", "axis")


def _sort_key(key: Use | None, main: tuple[Slot, Use] | None, binding: Binding) -> str | None:
    """None where the key is a field that the chart does not show."""
    if main and key and key.name is main[1].name and not key.aggregate:
        return "label"
    if key is None:
        timely = main and main[1].name and traits.is_time(main[1].name)
        return "label" if timely else "value"
    shown = any(use.name is key.name for slot, use in binding.filled if slot.aggregate)
    return "value" if shown or key.aggregate else None


def _crowding(arguments: Arguments, template: type[Template], binding: Binding) -> float:
    """A chart of more categories than fit would be refused, so a table does better."""
    most = getattr(template, "most", MAX_CATEGORIES)
    if most is None or arguments.keys() & {"top", "bottom"}:
        return 0
    counts = (
        use.field.column.distinct or 0
        for slot, use in binding.filled
        if slot.parameter.binds == "category" and use.field and not use.grouping
        if not use.field.column.temporal and slot.parameter.required
    )
    return -1.2 * any(count > most for count in counts)
