"""Read groupings of a number: "age, cut at 30 and 50", or "over 65 vs the rest"."""

import math

from chartq_core.charts.groupings import MAX_STRATA
from chartq_core.data.catalog import Column
from chartq_core.planners.builtin.grammar.reading import Condition, Reading, Term, Unclear
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.items import Sentence
from chartq_core.planners.builtin.language.tokens import singular


def read_cuts(sentence: Sentence, reading: Reading) -> None:
    for item in sentence.unused():
        if not item.cue("cut"):
            continue
        cuts, last = set(), item
        for other in sentence.items[sentence.place(item) + 1 :]:
            if other.number is not None:
                cuts.add(other.number)
                last = other
            elif other.word not in (",", "and"):
                break
        earlier = reversed(sentence.items[: sentence.place(item)])
        subject = next((other for other in earlier if other.columns), None)
        if cuts and subject:
            for other in (subject, *sentence.between(item, last)):
                other.used = True
            grouping = {"cuts": sorted(cuts)}
            reading.terms.append(
                Term(subject.text, subject.columns, marker="by", grouping=grouping)
            )


def read_bands(sentence: Sentence, reading: Reading) -> None:
    """For "by age group", where no column has that name: a few bands with round edges."""
    for item in sentence.unused():
        subject = sentence.before(item)
        led = sentence.before(subject, sentence.is_article).cue("group", "role", "join")
        if not (led and singular(item.word) in sentence.lists.bands and subject.columns):
            continue
        name = subject.columns[0].name
        if traits.is_measure(name) and (cuts := _round_cuts(traits.column_of(name))):
            subject.used = item.used = True
            links = subject.columns[:1]
            reading.terms.append(Term(subject.text, links, marker="by", grouping={"cuts": cuts}))


def _round_cuts(column: Column) -> list[float]:
    low, high = column.minimum, column.maximum
    if not (isinstance(low, int | float) and isinstance(high, int | float) and low < high):
        return []
    power = 10 ** math.floor(math.log10((high - low) / MAX_STRATA))
    steps = (power * factor for factor in (1, 2, 5, 10, 20))
    step = next(s for s in steps if high // s - low // s < MAX_STRATA)
    return [round(n * step, 12) for n in range(int(low // step) + 1, int(high // step) + 1)]


def cuts_from(compared: list[Condition]) -> Term:
    """A term that draws both sides of each bound."""
    tests = [made.tests[0] for made in compared]
    whole = traits.column_of(tests[0].link.name).type == "integer"
    cuts = set()
    for span in (test.span for test in tests if test.span):
        # A value equal to a cut goes up, so "over 65" alone starts at 66.
        for bound, above in ((span.min, span.min_exclusive), (span.max, not span.max_exclusive)):
            if isinstance(bound, int | float):
                cuts.add(bound + (above and whole and isinstance(bound, int)))
    if not (cuts and all(test.span for test in tests)):
        raise Unclear(f'I could not make groups from "{compared[0].text}".')
    # "Over 65 vs under 65" is two groups, not three.
    ordered = [cut for cut in sorted(cuts) if not (whole and cut - 1 in cuts)]
    links = [test.link for test in compared[0].tests]
    return Term(compared[0].text, links, marker="by", grouping={"cuts": ordered})
