"""Tie a reading to one table: choose a field for each term and a column for each condition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from chartq_core.data.catalog import Table
from chartq_core.data.fields import Field, reachable
from chartq_core.planners.builtin.grammar.reading import Condition, Reading, Term, Test
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.lexicon import Lexicon, Name
from chartq_core.planners.builtin.language.linking import FULL, NAMED_IN_FULL, Link

TIE = 0.015
_MOST_ROOTS = 8


@dataclass(frozen=True)
class Choice:
    """One meaning of some words, seen from the root."""

    link: Link
    field: Field
    """For a table, any one of its fields, which gives the path to it."""
    score: float


@dataclass(frozen=True)
class Doubt:
    text: str
    rivals: list[Choice]


@dataclass
class Grounding:
    root: Table
    score: float = 0
    terms: list[tuple[Term, Choice | None]] = field(default_factory=list)
    conditions: list[tuple[Condition, Test, Choice]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def groundings(reading: Reading, lexicon: Lexicon) -> Iterator[Grounding]:
    """One for each table from which every part of the question can be reached."""
    for root in _roots(reading, lexicon):
        if grounded := _Grounder(reading, lexicon, root).ground():
            yield grounded


@lru_cache(maxsize=256)
def fields_of(lexicon: Lexicon, table: str) -> dict[Name, list[Field]]:
    found: dict[Name, list[Field]] = defaultdict(list)
    for each in reachable(lexicon.catalog, table):
        found[lexicon.columns[each.table.name, each.column.name]].append(each)
        if each.column is each.table.columns[0]:
            found[lexicon.tables[each.table.name]].append(each)
    return dict(found)


def _roots(reading: Reading, lexicon: Lexicon) -> list[Table]:
    links = [link for term in reading.terms for link in term.links]
    links += [link for mention in reading.tables for link in mention]
    links += [test.link for condition in reading.conditions for test in condition.tests]
    links.sort(key=lambda link: -link.score)
    linked = {link.name.table.name: link.name.table for link in links}
    return (list(linked.values()) or list(lexicon.catalog.tables))[:_MOST_ROOTS]


class _Grounder:
    def __init__(self, reading: Reading, lexicon: Lexicon, root: Table) -> None:
        self.reading = reading
        self.lexicon = lexicon
        self.fields = fields_of(lexicon, root.name)
        self.result = Grounding(root)
        self.chosen: set[Name] = set()
        mentions = [*reading.tables, *(term.links for term in reading.terms)]
        self.mentioned = {
            link.name.table.name
            for links in mentions
            for link in links
            if link.name.column is None and link.score > links[0].score - 0.15
        }

    def ground(self) -> Grounding | None:
        result, choices = self.result, {}
        # The surest words go first, so that "each type" can mean the type that was named in full.
        for term in sorted(self.reading.terms, key=_vagueness):
            choices[term] = self._choose(term.text, term.links, term) if term.links else None
            if term.links and not choices[term] and term.need == "required":
                return None
        result.terms = [(t, choices[t]) for t in self.reading.terms if choices[t] or not t.links]
        for condition in self.reading.conditions:
            tests = {test.link: test for test in condition.tests}
            if not (choice := self._choose(condition.text, list(tests), None)):
                return None
            result.conditions.append((condition, tests[choice.link], choice))
        hosts = [c.field.table for t, c in result.terms if c and t.need != "spare"]
        hosts += [k.name.table for m in self.reading.tables for k in m if k.score >= m[0].score]
        result.score -= 0.6 * (bool(hosts) and not any(table is result.root for table in hosts))
        result.score -= sum(
            1 if c.absent else 0.3 * c.presence
            for c, _, choice in result.conditions
            if not choice.field.path
        )
        for place, mention in enumerate(self.reading.tables):
            own = max((k.score for k in mention if k.name.table is result.root), default=0)
            related = any(link.name in self.fields for link in mention)
            result.score += own * (0.1 if place else 0.2) - 0.4 * (not related)
        return result

    def _choose(self, text: str, links: Sequence[Link], term: Term | None) -> Choice | None:
        choices = [
            Choice(link, each, self._score(link, each, term))
            for link in links
            for each in self.fields.get(link.name, ())
            if link.via is None or any(link.via in hop.key.fields for hop in each.path)
        ]
        if not choices:
            return None
        best = max(choices, key=lambda choice: choice.score)
        rivals = [c for c in choices if c.score > best.score - TIE and not alike(c, best)]
        if rivals and (term is None or _will_be_drawn(term, best, self.reading)):
            self.result.doubts.append(Doubt(text, [best, *rivals]))
        weight = 1 if term is None or term.need == "required" else 0.4
        self.result.score += weight * best.score
        if not rivals or term is None or term.need != "optional":
            self.chosen.add(best.link.name)
        return best

    def _score(self, link: Link, each: Field, term: Term | None) -> float:
        name, column = link.name, link.name.column
        down = 0.2 if term else 0.08
        score = link.score - sum(0.06 if hop.up else down for hop in each.path)
        score += 0.15 * (name.table.name in self.mentioned and column is not None)
        outranked = term and not term.unit and link.score < FULL < 1 <= term.links[0].score
        score += 0.3 * (name in self.chosen and link.score < FULL + 0.3 and not outranked)
        if term is None:
            return score
        if column is None:
            counted = term.aggregate == "count"
            return score + 0.16 - (0.7 if counted and each.path else 0)
        # A column with one value, such as a unit, is seldom what a part of its name means.
        score -= 0.2 * (column.distinct in (0, 1) and link.score < NAMED_IN_FULL)
        if term.aggregate in ("sum", "mean", "median", "min", "max"):
            numeric = column.numeric or column.type == "boolean"
            score += 0.1 * traits.is_measure(name) - 0.3 * (not numeric) - 0.15 * bool(each.path)
        elif term.aggregate:
            score += 0.04 * (name.words[-1:] == ("id",)) - 0.2 * bool(each.path)
        elif traits.is_measure(name) and not term.marker:
            score -= 0.15 * bool(each.path)
        elif link.score < NAMED_IN_FULL:
            # Of "customer id" and "customer name", a chart by customer wants the name.
            score += 0.04 * (name.words[-1:] == ("name",)) + 0.02 * (column.role == "category")
        return score


def _will_be_drawn(term: Term, choice: Choice, reading: Reading) -> bool:
    """A likely term is drawn unless the question has a surer one of its kind."""
    if term.need != "likely":
        return term.need == "required"
    if traits.is_measure(choice.link.name):
        return not any(other.aggregate for other in reading.terms)
    return not any(other.marker for other in reading.terms)


def _vagueness(term: Term) -> tuple[bool, float]:
    timely = term.unit is not None and not any(link.score >= FULL for link in term.links)
    return timely, -max((link.score for link in term.links), default=0)


def alike(one: Choice, other: Choice) -> bool:
    """Whether two choices give the same chart: one column, or the two ends of a key."""
    a, b = one.link.name, other.link.name
    if a is b:
        return one.field.path == other.field.path or not (one.field.path and other.field.path)
    if a.column is None or b.column is None:
        return a.table is b.table or a.column is not b.column
    return bool(_ends(a) & _ends(b))


def _ends(name: Name) -> set[tuple[str, str]]:
    keys = (key for key in name.table.foreign_keys if name.written in key.fields)
    far = {(key.target, key.target_fields[key.fields.index(name.written)]) for key in keys}
    return {(name.table.name, name.written), *far}
