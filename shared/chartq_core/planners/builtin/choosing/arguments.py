"""Write a binding out as a template's arguments, with the order and the wishes that go with it."""

from dataclasses import replace

from chartq_core.charts.splits import MAX_CATEGORIES
from chartq_core.charts.template import Template
from chartq_core.data.catalog import Table
from chartq_core.planners.builtin.choosing.binding import Arguments, Binding, Misfit
from chartq_core.planners.builtin.choosing.slots import Slot
from chartq_core.planners.builtin.choosing.sorting import put_order
from chartq_core.planners.builtin.choosing.uses import Use
from chartq_core.planners.builtin.grammar.reading import Reading
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.vocabulary import Vocabulary

_DENSE_DATES = 60
_FOLDED = {"hour": "hour_of_day", "month": "month_of_year"}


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
        summed = slot.aggregate and vocabulary.templates[template.name].adds
        _put(arguments, slot, replace(use, summed=True) if summed else use, binding, vocabulary)
    same = template.name == reading.previous
    kept = {k: v for k, v in reading.kept.items() if k in template.parameters()}
    portable = {k: v for k, v in kept.items() if same or k not in ("layout", "kind", "horizontal")}
    arguments = portable | arguments
    score = _grant_wishes(arguments, template, reading, vocabulary)
    if reading.order:
        score += put_order(arguments, template, binding, uses, reading.order, vocabulary)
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
            replaced = vocabulary.parameter(template.name, setting[0]).replaces
            for name in reading.kept.keys() & replaced:
                arguments.pop(name, None)
            arguments[setting[0]] = setting[1]
            score += 0 if wish.met_by else 0.3
        elif not (wish.look or template.name in wish.met_by):
            raise Misfit(f'"{wish.text}"')
    return score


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
