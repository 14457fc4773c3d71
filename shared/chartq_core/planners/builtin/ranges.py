"""Read conditions on numbers and dates, and the groupings that are written like them."""

import datetime as dt
from dataclasses import dataclass, replace

from chartq_core.contracts.filters import IntervalRange
from chartq_core.planners.builtin import traits
from chartq_core.planners.builtin.items import EDGE, Item, Sentence
from chartq_core.planners.builtin.lexicon import Name
from chartq_core.planners.builtin.linking import FULL, Link
from chartq_core.planners.builtin.periods import Period, period_at
from chartq_core.planners.builtin.reading import Condition, Reading, Term, Test, Unclear
from chartq_core.planners.builtin.subjects import condition, subject_before, take_subject

_LOWER = {"above": True, "after": True, "at_least": False, "since": False}
_UPPER = {"below": True, "before": True, "at_most": False, "until": False}
"""Each comparison, and whether it is strict."""
_OF_TIME = {"after", "before", "since", "until"}


@dataclass(frozen=True)
class _Operand:
    first: Item
    last: Item
    number: int | float | None
    period: Period | None

    def ends(self, name: Name) -> tuple[int | float | str, int | float | str] | None:
        """Its least and greatest value in a column's own terms, if it can be compared at all."""
        column, period = traits.column_of(name), self.period
        if column.temporal:
            return period and (period.first, period.last)
        if self.number is not None:
            return (self.number, self.number) if column.numeric else None
        if period and period.whole_years and traits.is_time(name):
            return int(period.first), int(period.last)
        return None


@dataclass(frozen=True)
class _Comparison:
    kind: str
    first: Item
    last: Item
    operand: _Operand
    upper: _Operand | None = None


def read_ranges(sentence: Sentence, reading: Reading, today: dt.date) -> None:
    _read_cuts(sentence, reading)
    earlier: tuple[Item, Condition] | None = None
    for item in sentence.unused():
        if not (comparison := _comparison(sentence, item, today)):
            continue
        joint = sentence.before(comparison.first, lambda other: other.filler and not other.cues)
        follows = earlier and sentence.before(joint) is earlier[0]
        inherited = [test.link for test in earlier[1].tests] if earlier and follows else []
        subject, links = _subject(sentence, comparison, inherited)
        tests = [test for link in links if (test := _test(comparison, link))]
        if not tests:
            continue
        made = condition(sentence, comparison.first, comparison.last, tests)
        take_subject(sentence, reading, subject, single=bool(tests[0].values))
        if earlier and inherited and subject is EDGE:
            _combine(reading, earlier[1], made, joint)
        elif joint.cue("group") == "against" or sentence.after(comparison.last).cue("rest"):
            _as_cuts(reading, [made], sentence.after(comparison.last))
        else:
            reading.conditions.append(made)
        earlier = (comparison.last, made)


def _operand(sentence: Sentence, item: Item, today: dt.date) -> _Operand | None:
    if item.used:
        return None
    period, number = period_at(sentence, item, today), item.number
    if period and (number is None or len(period.items) > 1):
        return _Operand(item, period.items[-1], None, period)
    if number is None:
        return None
    following = sentence.after(item)
    if factor := sentence.lists.multipliers.get(following.word):
        return _Operand(item, following, round(number * factor, 6), None)
    return _Operand(item, following if following.word == "%" else item, number, period)


def _comparison(sentence: Sentence, item: Item, today: dt.date) -> _Comparison | None:
    if not (operand := _operand(sentence, item, today)):
        return None
    lead = sentence.before(item, lambda o: o.word in ("the", "of") or o.cue("unit") == "year")
    tail = sentence.after(operand.last)
    joins = tail.cue("join") == "to" or (tail.cue("join") and lead.cue("range") == "between")
    if joins and (upper := _operand(sentence, sentence.after(tail), today)):
        return _Comparison(
            "between", lead if lead.cue("range") else item, upper.last, operand, upper
        )
    if (kind := lead.cue("compare")) and not lead.used:
        return _Comparison(kind, lead, operand.last, operand)
    tail = sentence.after(operand.last, lambda o: o.cue("unit") or (o.filler and not o.cues))
    if kind := tail.cue("open_ended"):
        return _Comparison(kind, lead if lead.cue("range") else item, tail, operand)
    return _Comparison("equal", item, operand.last, operand)


def _subject(
    sentence: Sentence, comparison: _Comparison, inherited: list[Link]
) -> tuple[Item, list[Link]]:
    """The item that names what is compared, and the columns that this may be."""
    operand, lexicon = comparison.operand, sentence.lexicon
    dated = operand.period and (comparison.kind in _OF_TIME or operand.number is None)
    loose = operand.period and comparison.kind in ("equal", "between")
    near = sentence.before(comparison.first, lambda o: o.word in ("is", "of", "=", "was", "are"))

    def suits(name: Name) -> bool:
        if dated or (loose and not (near.columns and comparison.kind == "between")):
            return operand.ends(name) is not None and (traits.is_time(name) or _is_code(name, near))
        return operand.ends(name) is not None

    subject = subject_before(sentence, comparison.first, suits)
    following = sentence.after(comparison.last)
    if comparison.kind != "equal" and not operand.period and not following.used:
        if any(suits(link.name) for link in following.columns) and not following.is_table:
            if subject is EDGE or not following.cue("unit"):
                take_subject(sentence, Reading(), subject if _same(subject, following) else EDGE)
                subject = following if subject is EDGE or subject.used else subject
        elif following.is_table or following.cue("row") or following.unknown:
            if subject is EDGE or following.is_table:
                raise _per_group(sentence, comparison.first, following)
        if subject is not following and (following.cue("unit") or _same(subject, following)):
            following.used = True
    if subject is not EDGE:
        lead = sentence.before(subject, sentence.is_article)
        if lead.cue("aggregate") and not operand.period and _is_clause(sentence, lead):
            raise _per_group(sentence, lead, comparison.last)
        return subject, [link for link in subject.columns if suits(link.name)]
    if inherited:
        return EDGE, inherited
    if dated or loose:
        return EDGE, traits.time_links(lexicon, years=True)
    lead = sentence.before(comparison.first, lambda other: other.filler)
    if lead.cue("aggregate"):
        raise _per_group(sentence, lead, comparison.last)
    if comparison.kind == "equal":
        named = {link.name.table.name for link in lead.links if lead.is_table}
        keys = (traits.key_of_table(lexicon.tables[name], lexicon) for name in sorted(named))
        return EDGE, [Link(key, 0.9) for key in keys if key]
    return EDGE, _unnamed(sentence, operand, lead)


def _is_code(name: Name, near: Item) -> bool:
    """Whether "id 2024" or "price = 2000" gives a column's own value, and not a year."""
    column = traits.column_of(name)
    named = any(link.name is name and link.score >= FULL for link in near.links)
    return named and column.role != "measure"


def _same(one: Item, other: Item) -> bool:
    return bool({link.name for link in one.columns} & {link.name for link in other.columns})


def _is_clause(sentence: Sentence, aggregate: Item) -> bool:
    """Whether an aggregate is part of a condition, rather than the topic of the question."""
    earlier = sentence.items[: sentence.place(aggregate)]
    return any(item.links or item.cue("only", "having") for item in earlier)


def _per_group(sentence: Sentence, first: Item, last: Item) -> Unclear:
    return Unclear(
        f'I can filter rows, but "{sentence.written(first, last)}" is not a test of one row.'
    )


def _unnamed(sentence: Sentence, operand: _Operand, lead: Item) -> list[Link]:
    """For a bare "over 65": a measure that the question names, or an attribute such as age."""
    said = {link.name for item in sentence.items for link in item.columns if link.score >= 0.6}
    links = []
    for link in traits.measure_links(sentence.lexicon):
        name, column = link.name, traits.column_of(link.name)
        ends = [end for end in (column.minimum, column.maximum) if isinstance(end, int | float)]
        inside = len(ends) < 2 or ends[0] <= (operand.number or 0) <= ends[1]
        implied = set(name.words) <= sentence.lists.implied and (operand.number or 0) <= 120
        of_people = implied and bool(lead.is_table or lead.cue("row", "group", "which"))
        bonus = 0.35 * of_people + 0.1 * implied + 0.3 * (name in said)
        links.append(replace(link, score=link.score + bonus + 0.2 * inside))
    return links


def _test(comparison: _Comparison, link: Link) -> Test | None:
    ends = comparison.operand.ends(link.name)
    far = comparison.upper.ends(link.name) if comparison.upper else ends
    if not (ends and far):
        return None
    kind = comparison.kind
    if kind in _LOWER:
        span = IntervalRange(min=ends[_LOWER[kind]], min_exclusive=_LOWER[kind])
    elif kind in _UPPER:
        span = IntervalRange(max=ends[not _UPPER[kind]], max_exclusive=_UPPER[kind])
    elif kind == "equal" and ends[0] == ends[1] and not isinstance(ends[0], str):
        return Test(link, values=(ends[0],))
    else:
        span = IntervalRange(min=min(ends[0], far[0]), max=max(ends[1], far[1]))  # type: ignore[type-var]
    return Test(link, span=span)


def _combine(reading: Reading, earlier: Condition, later: Condition, joint: Item) -> None:
    """Two comparisons of one column, with a word between them."""
    if joint.cue("group") == "against" and earlier.tests[0].span and not _dated(earlier):
        joint.used = True
        reading.conditions[:] = [c for c in reading.conditions if c is not earlier]
        _as_cuts(reading, [earlier, later], EDGE)
        return
    merged = [_merged(a, b, joint) for a, b in zip(earlier.tests, later.tests, strict=False)]
    if not all(merged) or earlier not in reading.conditions or later.exclude:
        raise Unclear(f'I could not combine "{earlier.text}" with "{later.text}".')
    joint.used = True
    earlier.tests = [found[0] for found in merged if found]
    earlier.exclude ^= any(found[1] for found in merged if found)
    later.tests = earlier.tests
    if joint.cue("group") == "against":
        links = [test.link for test in earlier.tests]
        unit = "year" if len(str(earlier.tests[0].values[0])) == 4 else "month"
        reading.terms.append(Term(later.text, links, marker="split", unit=unit))


def _dated(made: Condition) -> bool:
    return traits.column_of(made.tests[0].link.name).temporal


def _merged(one: Test, other: Test, joint: Item) -> tuple[Test, bool] | None:
    """The test that both amount to, and whether it is to be negated."""
    points = [
        t.values or (t.span and t.span.min == t.span.max and (t.span.min,)) for t in (one, other)
    ]
    if points[0] and points[1]:
        return Test(one.link, values=(*points[0], *points[1])), False
    if not (one.span and other.span):
        return None
    low, high = (one.span, other.span) if one.span.max is None else (other.span, one.span)
    if low.max is not None or high.min is not None or low.min is None or high.max is None:
        return None
    if joint.cue("join") != "or" and not joint.word.startswith("or"):
        inside = low.model_copy(update={"max": high.max, "max_exclusive": high.max_exclusive})
        return Test(one.link, span=inside), False
    gap = IntervalRange(
        min=high.max,
        max=low.min,
        min_exclusive=not high.max_exclusive,
        max_exclusive=not low.min_exclusive,
    )
    return Test(one.link, span=gap), True


def _as_cuts(reading: Reading, compared: list[Condition], rest: Item) -> None:
    """ "Over 65 vs the rest" draws both sides of the bound."""
    spans = [made.tests[0].span for made in compared]
    whole = traits.column_of(compared[0].tests[0].link.name).type == "integer"
    cuts = set()
    for span in filter(None, spans):
        # A value equal to a cut goes up, so "over 65" alone starts at 66.
        for bound, above in ((span.min, span.min_exclusive), (span.max, not span.max_exclusive)):
            if isinstance(bound, int | float):
                cuts.add(bound + (above and whole and isinstance(bound, int)))
    if not cuts or None in spans:
        raise Unclear(f'I could not make groups from "{compared[0].text}".')
    ordered = sorted(cuts)
    ordered = [cut for cut in ordered if cut - 1 not in cuts or not whole]
    rest.used = rest.used or bool(rest.cue("rest"))
    links = [test.link for test in compared[0].tests]
    reading.terms.append(Term(compared[0].text, links, marker="by", grouping={"cuts": ordered}))


def _read_cuts(sentence: Sentence, reading: Reading) -> None:
    """ "Age, cut at 30 and 50"."""
    for item in sentence.unused():
        if not item.cue("cut"):
            continue
        cuts, last = [], item
        for other in sentence.items[sentence.place(item) + 1 :]:
            if other.number is not None:
                cuts, last = [*cuts, other.number], other
            elif other.word not in (",", "and"):
                break
        earlier = reversed(sentence.items[: sentence.place(item)])
        subject = next((other for other in earlier if other.columns), None)
        if cuts and subject:
            for other in (subject, *sentence.between(item, last)):
                other.used = True
            grouping = {"cuts": sorted(set(cuts))}
            reading.terms.append(
                Term(subject.text, subject.columns, marker="by", grouping=grouping)
            )
