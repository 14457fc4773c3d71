"""Read conditions on whether a value or a related row exists: "no rating", "with orders"."""

from chartq_core.planners.builtin.grammar.flags import flag_links
from chartq_core.planners.builtin.grammar.reading import (
    Condition,
    Reading,
    Test,
)
from chartq_core.planners.builtin.grammar.subjects import (
    condition,
    subject_before,
    take_subject,
)
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.items import EDGE, Item, Sentence


def read_missing(sentence: Sentence, reading: Reading, item: Item) -> None:
    following = sentence.after(item, lambda other: other.filler or other.cue("missing"))
    subject = following if following.columns and not following.used else EDGE
    if item.cue("missing") and (subject is EDGE or sentence.before(item).word in ("is", "not")):
        subject = subject_before(sentence, item, lambda name: True)
    if subject is EDGE or subject.is_table or flag_links(sentence, subject):
        return
    if item.cue("negation") and sentence.after(item).cue("missing"):
        return
    tests = [Test(link, values=(None,)) for link in subject.columns]
    made = condition(sentence, item, item, tests)
    made.absent, subject.used = False, True
    reading.conditions.append(made)


def read_known(sentence: Sentence, reading: Reading, item: Item) -> None:
    """Rows that have a value at all: "staff with a rating", "parcels that have been shipped"."""
    name, following = item.columns[0].name, sentence.after(item)
    lead = sentence.before(
        item, lambda other: other.filler and not other.cues and other.word != "that"
    )
    ends = following.stop or following.cue("group")
    if item.word.endswith("ed") and traits.column_of(name).temporal:
        relative = lead.cue("which", "having") or lead.word == "that"
        rows = sentence.before(lead) if relative and ends else following
    else:
        owned = lead.cue("having") and sentence.before(item).word in ("a", "an") and ends
        rows = sentence.before(lead) if owned else EDGE
    if not rows.is_table:
        return
    take_subject(sentence, reading, item, single=True)
    if traits.column_of(name).missing != 0 or name.table is not rows.tables[0].name.table:
        tests = [Test(link, values=(None,)) for link in item.columns]
        reading.conditions.append(Condition(item.text, tests, exclude=True))


def read_presence(sentence: Sentence, reading: Reading, item: Item) -> None:
    """As in "customers with orders", or "without any orders"."""
    lead = sentence.before(
        item, lambda o: (o.plain and not o.cues and o.word != "that") or o.cue("all")
    )
    describes = (lead.cue("which") or lead.word == "that") and sentence.before(lead).links
    if (
        not (describes or lead.cue("negation", "having"))
        or lead.used
        or sentence.after(item).columns
    ):
        return
    lead.used = item.used = True
    tests = [Test(link) for link in item.tables]
    absent = bool(lead.cue("negation"))
    text = sentence.written(lead, item)
    reading.tables += [] if absent else [item.tables]
    reading.conditions.append(Condition(text, tests, absent=absent, presence=True))
