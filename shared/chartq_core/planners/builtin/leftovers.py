"""Find the parts of a question that no pass explained, and that could change the numbers."""

from chartq_core.planners.builtin.items import Item, Sentence

_MUST_BE_USED = (
    "unsupported",
    "compare",
    "negation",
    "match",
    "missing",
    "cut",
    "rate",
    "month",
    "quarter",
    "day",
    "to_date",
    "open_ended",
    "most",
    "first",
    "parameter",
    "rest",
    "relative",
)


def leftovers(sentence: Sentence) -> list[list[Item]]:
    """Runs of neighbouring items, in the question's order."""
    runs: list[list[Item]] = []
    for item in sentence.unused():
        if not _matters(sentence, item):
            continue
        if runs and sentence.before(item) is runs[-1][-1]:
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def _matters(sentence: Sentence, item: Item) -> bool:
    if item.stop or item.plain:
        return False
    if item.unknown:
        return item.quoted or not (_only_relates(sentence, item) or _names_the_rows(sentence, item))
    if item.cue("compare") in ("above", "equal", "until") and item.word in ("over", "=", "through"):
        return False
    if item.cue("join") == "or":
        # Filters combine with "and" only.
        return sentence.before(item).used and bool(sentence.before(item).values)
    return bool(item.cue(*_MUST_BE_USED)) or not item.cues


def _only_relates(sentence: Sentence, item: Item) -> bool:
    """The verb in "how many flights each pilot has flown" or "the machines they repair"."""
    lists = sentence.lists
    if item.text[0].isupper():
        return False
    lead = sentence.before(item, lambda other: other.plain and other.word not in lists.pronouns)
    if lead.word in lists.pronouns - {"i", "we", "it"}:
        return True
    lead = sentence.before(item, lambda other: other.word in lists.auxiliaries)
    marker = sentence.before(lead)
    if not (lead.links and marker.word in ("each", "every")):
        return False
    helped = lead is not sentence.before(item) or sentence.before(marker).word in lists.auxiliaries
    return helped


def _names_the_rows(sentence: Sentence, item: Item) -> bool:
    """In "how many penguins", where the one table has a name such as "data"."""
    tables = list(sentence.lexicon.tables.values())
    words = {word for word in tables[0].words if not word.isdigit()}
    anonymous = len(tables) == 1 and words <= sentence.lists.anonymous
    counted = sentence.before(item).cue("aggregate") == "count"
    return anonymous and counted and item.word.endswith("s") and not sentence.after(item).links
