"""Find the parts of a question that no pass explained, and that could change the numbers."""

from chartq_core.planners.builtin.language.items import Item, Sentence

_MAY_BE_IDLE = {"follow", "only", "having", "which", "all", "about", "filter", "range", "sort_key"}
"""The kinds of cue that change nothing where no pass had a use for them."""


def leftovers(sentence: Sentence) -> list[list[Item]]:
    """Runs of neighbouring items, in the question's order."""
    runs: list[list[Item]] = []
    for item in sentence.unused():
        if item.stop or not _matters(sentence, item):
            continue
        if runs and sentence.before(item) is runs[-1][-1]:
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def _matters(sentence: Sentence, item: Item) -> bool:
    if item.cue("join") == "or":
        # Filters combine with "and" only.
        return sentence.before(item).used and not sentence.before(item).drawn
    if item.plain and not item.cue("negation"):
        neutral = item.tokens[0].stem in sentence.lexicon.vocabulary.neutral
        return neutral and _is_in_slot(sentence, item)
    if item.unknown:
        return item.quoted or not (_only_relates(sentence, item) or _names_the_rows(sentence, item))
    # With no number after them, these only link two terms: "sales over the year", "x = price".
    if item.word in ("over", "=", "through"):
        return False
    return not item.cues or any(cue.kind not in _MAY_BE_IDLE for cue in item.cues)


def _is_in_slot(sentence: Sentence, item: Item) -> bool:
    """Whether a word stands where the question's measure, or one of its groups, must be."""
    following = sentence.after(item, lambda other: other.filler and not other.cues)
    if following.links or following.values or following.cue("role") == "color":
        return False
    named = (link.name for other in sentence.items for link in other.links)
    if any(item.tokens[0].stem in name.stems for name in named):
        return False
    lead = sentence.before(item, sentence.is_article)
    if lead.cue("join") == "and":
        lead = sentence.before(sentence.before(lead), sentence.is_article)
    if lead.cue("group", "aggregate", "role", "extreme", "most", "top"):
        return True
    earlier = sentence.items[: sentence.place(item)]
    if any(other.links or other.values or other.cue("aggregate") for other in earlier):
        return False
    return bool(sentence.after(item).cue("group", "time"))


def _only_relates(sentence: Sentence, item: Item) -> bool:
    """The verb in "how many loaves each baker has baked" or "the cakes they decorate"."""
    lists = sentence.lists
    if item.text[0].isupper():
        return False
    lead = sentence.before(item, lambda other: other.plain and other.word not in lists.pronouns)
    if lead.word in lists.pronouns:
        return True
    subject = sentence.before(item, lambda other: other.word in lists.auxiliaries)
    marker = sentence.before(subject)
    if not (subject.links and marker.word in ("each", "every")):
        return False
    return subject is not sentence.before(item) or sentence.before(marker).word in lists.auxiliaries


def _names_the_rows(sentence: Sentence, item: Item) -> bool:
    """In "how many otters", where the one table has a name such as "data"."""
    tables = list(sentence.lexicon.tables.values())
    words = {word for word in tables[0].words if not word.isdigit()}
    anonymous = len(tables) == 1 and words <= sentence.lists.anonymous
    counted = sentence.before(item).cue("aggregate") == "count"
    return anonymous and counted and item.word.endswith("s") and not sentence.after(item).links
