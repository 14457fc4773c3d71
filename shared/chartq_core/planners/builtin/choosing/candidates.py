"""Enumerate the calls that could answer a reading, and rank them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from chartq_core.charts.template import Template
from chartq_core.planners.builtin.choosing.arguments import arguments_of
from chartq_core.planners.builtin.choosing.binding import (
    ONES,
    Arguments,
    Binding,
    Misfit,
    best_binding,
    counts_ones,
)
from chartq_core.planners.builtin.choosing.checks import check_fit
from chartq_core.planners.builtin.choosing.grounding import TIE, Doubt, Grounding, alike, groundings
from chartq_core.planners.builtin.choosing.settling import settled_uses
from chartq_core.planners.builtin.choosing.slots import slots_of
from chartq_core.planners.builtin.grammar.reading import Reading, Term, Unclear
from chartq_core.planners.builtin.grammar.wishes import Templates
from chartq_core.planners.builtin.language.lexicon import Lexicon


@dataclass(frozen=True)
class Candidate:
    score: float
    template: str
    arguments: Arguments
    grounding: Grounding
    binding: Binding


def best_candidate(reading: Reading, templates: Templates, lexicon: Lexicon) -> Candidate:
    """Its grounding's doubts include any rival that starts from another table."""
    eligible = _eligible(reading, templates, lexicon)
    grounded = list(groundings(reading, lexicon))
    if not grounded:
        raise Unclear(f"No keys link the tables that hold {_listed(reading)}.")
    misfits: list[str] = []
    found: list[Candidate] = []
    for grounding in sorted(grounded, key=lambda each: -each.score):
        if found and grounding.score < found[0].grounding.score - ONES:
            break
        own = _candidates(reading, grounding, eligible, lexicon, misfits)
        found += sorted(own, key=lambda candidate: -candidate.score)[:1]
    if not found:
        chart = f'a "{next(iter(reading.named.values()))}"' if reading.named else "a chart"
        if not reading.terms:
            raise Unclear(f"Say which columns {chart} should show.")
        extra = f" with {misfits[0]}" if misfits else ""
        raise Unclear(f"I could not make {chart} of {_listed(reading)}{extra}.")
    best = max(found, key=_standing)
    check_fit(reading, best.grounding, best.binding, lexicon)
    for rival in found:
        if rival is not best and _standing(rival) > _standing(best) - TIE:
            best.grounding.doubts += _differences(best.grounding, rival.grounding)
    return best


def _eligible(
    reading: Reading, templates: Templates, lexicon: Lexicon
) -> dict[type[Template], float]:
    """The templates worth trying, each with its head start."""
    known = lexicon.vocabulary.templates
    eligible = {}
    wished = {name for wish in reading.wishes if not wish.look for name in wish.settings}
    for name in templates.keys() & known.keys():
        words = known[name]
        if name in reading.named:
            start = 0.4
        elif reading.named:
            if not reading.named.keys() & set(words.stands_in_for):
                continue
            start = -0.1
        elif words.usual is not None or name in reading.hinted or name == reading.previous:
            start = 0.3 if words.usual is None else words.usual
            start += 0.8 * (name == reading.previous)
        elif name in wished:
            start = 0
        else:
            continue
        eligible[templates[name]] = start + 0.7 * (name in reading.hinted)
    if not eligible and reading.named:
        words_used = next(iter(reading.named.values()))
        raise Unclear(f'This data lacks the kind of columns that a "{words_used}" needs.')
    return dict(sorted(eligible.items(), key=lambda pair: pair[0].name))


def _candidates(
    reading: Reading,
    grounding: Grounding,
    eligible: dict[type[Template], float],
    lexicon: Lexicon,
    misfits: list[str],
) -> Iterator[Candidate]:
    for template, start in eligible.items():
        if grounding.root.cube and not template.cubes:
            continue
        own, values = _with_listed_values(template, reading, grounding, lexicon)
        uses = settled_uses(reading, own, lexicon)
        if not (binding := best_binding(template, uses, own, lexicon)):
            continue
        try:
            arguments, extra = arguments_of(
                template, binding, uses, reading, own.root, lexicon.vocabulary
            )
        except Misfit as misfit:
            misfits.append(str(misfit))
            continue
        words = lexicon.vocabulary.templates[template.name]
        if template.name not in reading.named:
            # A narrow question wants a figure more than it wants a spread.
            extra -= 0.15 * bool(words.implies and own.conditions)
            # A line does not stay a line once its time gives way to a category.
            extra -= any(
                slot.parameter.binds == "axis"
                and use.was
                and use.field
                and use.field.column.role == "category"
                for slot, use in binding.filled
            )
        score = start + binding.score + extra + _sense(template, binding, lexicon)
        yield Candidate(score, template.name, arguments | values, own, binding)


def _with_listed_values(
    template: type[Template], reading: Reading, grounding: Grounding, lexicon: Lexicon
) -> tuple[Grounding, Arguments]:
    """For a template that lists values, such as a funnel's steps, they are not a filter."""
    vocabulary = lexicon.vocabulary
    slots = {slot.name: slot for slot in slots_of(template, vocabulary)}
    for name in template.parameters():
        words = vocabulary.parameter(template.name, name)
        wished = any(wish.settings.get(template.name) == (name, []) for wish in reading.wishes)
        if not (slot := slots.get(words.values_of or "")) or (words.words and not wished):
            continue
        drawn = {choice.link.name for _, choice in grounding.terms if choice}
        for entry in grounding.conditions:
            condition, test, choice = entry
            column = choice.link.name
            suits = slot.is_named_for(column) or (not slot.words.columns and column in drawn)
            if test.values and not condition.exclude and suits:
                term = Term(condition.text, [choice.link], roles=frozenset({slot.name}))
                own = replace(
                    grounding,
                    terms=[*grounding.terms, (term, choice)],
                    conditions=[other for other in grounding.conditions if other is not entry],
                )
                return own, {name: list(test.values)}
    return grounding, {}


def _sense(template: type[Template], binding: Binding, lexicon: Lexicon) -> float:
    """Marks down a count of rows that nobody asked for."""
    if not any(slot.summarises for slot in slots_of(template, lexicon.vocabulary)):
        return 0
    if not binding.filled:
        return -1
    return 0 if any(slot.aggregate for slot, _ in binding.filled) else -0.1


def _standing(candidate: Candidate) -> float:
    """Which table a chart starts from is a matter of the question's words, not of its looks."""
    return candidate.grounding.score - ONES * counts_ones(candidate.binding)


def _differences(one: Grounding, other: Grounding) -> list[Doubt]:
    theirs = dict(other.terms)
    return [
        Doubt(term.text, [choice, rival])
        for term, choice in one.terms
        if choice and (rival := theirs.get(term)) and term.need == "required"
        if choice.link.name is not rival.link.name and not alike(choice, rival)
    ]


def _listed(reading: Reading) -> str:
    terms = [term.text for term in reading.terms if term.need in ("required", "likely")]
    texts = list(dict.fromkeys(terms + [condition.text for condition in reading.conditions]))
    return ", ".join(f'"{text}"' for text in texts[:8]) or "that"
