"""Try the question's fields in a template's parameters, and keep the best way to fill them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from chartq_core.charts.parameters import suits
from chartq_core.charts.template import Template
from chartq_core.planners.builtin.choosing.grounding import Grounding, fields_of
from chartq_core.planners.builtin.choosing.slots import Slot, fit, slots_of
from chartq_core.planners.builtin.choosing.uses import Use
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.lexicon import Lexicon

Arguments = dict[str, Any]

ONES = 0.45
"""What a chart of ones is marked down by."""
_BEAM = 16


class Misfit(Exception):
    """The template cannot do something that was asked. The message says what."""


@dataclass(frozen=True)
class Binding:
    score: float
    filled: tuple[tuple[Slot, Use], ...] = ()

    def use_in(self, name: str | None) -> Use | None:
        return next((use for slot, use in self.filled if slot.name == name), None)


def best_binding(
    template: type[Template], uses: list[Use], grounding: Grounding, lexicon: Lexicon
) -> Binding | None:
    slots = slots_of(template, lexicon.vocabulary)
    beam = [Binding(0)]
    for use in uses:
        options = list(_options(template, slots, use, lexicon))
        longer = [
            Binding(partial.score + score, (*partial.filled, *pair))
            for partial in beam
            for score, pair in options
            if all(_is_free(slot, partial) for slot, _ in pair)
        ]
        beam = sorted(longer, key=lambda binding: -binding.score)[:_BEAM]
    words = lexicon.vocabulary.templates[template.name]
    required = [slot.name for slot in slots if slot.parameter.required]
    finished = (
        _completed(binding, [*required, *form], slots, grounding, lexicon)
        for binding in beam
        for form in words.forms or [[]]
    )
    return max(filter(None, finished), key=lambda binding: binding.score, default=None)


def counts_ones(binding: Binding) -> bool:
    """Counting rows by a column that differs in every row gives a chart of ones."""
    if any(use.field and slot.parameter.binds in ("number", "any") for slot, use in binding.filled):
        return False
    plain = (use for _, use in binding.filled if not (use.unit or use.grouping))
    return any(
        use.name and use.field and not use.field.path and traits.is_unique(use.name)
        for use in plain
    )


def _is_free(slot: Slot, partial: Binding) -> bool:
    return slot.parameter.kind == "fields" or partial.use_in(slot.name) is None


def _options(
    template: type[Template], slots: tuple[Slot, ...], use: Use, lexicon: Lexicon
) -> Iterator[tuple[float, tuple[tuple[Slot, Use], ...]]]:
    """Each place that a use could take, with its score. An empty one leaves it out."""
    vocabulary = lexicon.vocabulary
    implied = vocabulary.templates[template.name].implies
    offered = {role for slot in slots for role in slot.roles}
    for slot in slots:
        # Where a number or a subject is wanted, a table stands for its key and not its label.
        shown = use.key if use.key and slot.parameter.binds == "number" else use
        if (
            slot.words.bias < 0
            and slot.parameter.binds == "series"
            and not (use.marker or use.roles)
        ):
            # A field that was only mentioned makes no panels.
            continue
        if (score := fit(slot, shown, vocabulary, implied)) is not None:
            yield (
                score + _as_asked(slot, use, offered) - _worth_left_out(use),
                ((slot, shown),),
            )
    if use.need != "required":
        yield 0, ()
    elif use.name is None and use.aggregate == implied:
        yield 1, ()


def _worth_left_out(use: Use) -> float:
    """A field that the question may not have meant is drawn only where it fits better than this."""
    if use.need == "optional":
        return 0.65 if use.marker or use.is_measure else 1.1
    return 1.3 if use.need == "spare" else 0


def _as_asked(slot: Slot, use: Use, offered: set[str]) -> float:
    """How well a place agrees with the way that the question introduced the field."""
    if asked := use.roles & offered:
        return 0.6 if asked & slot.roles else -1
    score = slot.words.bias + 0.3 * (use.was == slot.name)
    score += 0.1 * ("sort" in use.roles and use.is_measure and slot.name == "value")
    if use.roles - {"sort", "x", "y"}:
        score -= 0.3 if slot.parameter.binds != "series" else 0.1
    if use.marker in ("grouped", "split") and "color" in slot.roles:
        score += 0.45
    elif use.marker and "x" in slot.roles:
        score += 0.03 if use.marker != "each" else 0.02
    elif use.is_measure and slot.parameter.binds == "series":
        score -= 0.1
    if use.joined and use.is_measure and not slot.summarises and slot.parameter.binds == "number":
        # "Sales and profit by region" asks for both measures, not for how they relate.
        score -= 0.15
    return score


def _completed(
    binding: Binding,
    needed: list[str],
    slots: tuple[Slot, ...],
    grounding: Grounding,
    lexicon: Lexicon,
) -> Binding | None:
    """Fill what the template needs and the question left unsaid, where the data leaves no doubt."""
    by_name = {slot.name: slot for slot in slots}
    needed = needed + [
        slot.words.aggregated_with
        for slot, use in binding.filled
        if slot.words.aggregated_with and (use.aggregate or grounding.root.cube)
    ]
    binding = replace(
        binding, score=binding.score + 0.001 * len(needed) + _in_order(binding, slots)
    )
    for name in needed:
        if binding.use_in(name):
            continue
        slot = by_name[name]
        twins = (binding.use_in(other) for other in slot.words.same_as)
        twin = next((use for use in twins if use and not use.aggregate), None)
        if not (use := twin or _implied(slot, binding, grounding, lexicon)):
            return None
        cost = 0.6 if twin else 0 if slot.words.columns else 0.35
        binding = Binding(binding.score - cost, (*binding.filled, (slot, use)))
    return replace(binding, score=binding.score - ONES * counts_ones(binding))


def _in_order(binding: Binding, slots: tuple[Slot, ...]) -> float:
    """Other things equal, fields fill parameters in the order in which both are given."""
    groups = [slot for slot, use in binding.filled if not use.is_measure]
    places = [(slot.parameter.binds == "series", slots.index(slot)) for slot in groups]
    numbers = [slots.index(slot) for slot, use in binding.filled if use.is_measure]
    return 0.012 * (places == sorted(places)) + 0.002 * (numbers == sorted(numbers))


def _implied(slot: Slot, binding: Binding, grounding: Grounding, lexicon: Lexicon) -> Use | None:
    kind, lists = slot.parameter.binds or "any", lexicon.vocabulary.lists
    if not (slot.words.columns or kind in ("date", "axis")):
        return None
    taken = {use.name for _, use in binding.filled}
    free = [name for name in lexicon.of(grounding.root) if name not in taken]
    named = filter(slot.is_named_for, free if slot.words.columns else ())
    found = [name for name in named if suits(kind, traits.column_of(name))]
    if len(found) > 1:
        # Of several, a yes or no makes the event, and a key the subject.
        found = [n for n in found if traits.yes_and_no(n, lists) or traits.is_key(n, lists)]
    if (
        not found
        and kind in ("date", "axis")
        and (slot.parameter.required or not slot.words.columns)
    ):
        times = (name for name in free if traits.is_time(name))
        found = list(islice((n for n in times if suits(kind, traits.column_of(n))), 1))
    if len(found) != 1:
        return None
    return Use(found[0], fields_of(lexicon, grounding.root.name)[found[0]][0])
