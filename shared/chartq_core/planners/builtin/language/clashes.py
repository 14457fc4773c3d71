"""Decide by its neighbours whether a word such as "count" or "rank" is a cue or a name."""

from dataclasses import dataclass

from chartq_core.planners.builtin.language.linking import FULL, Link, Span
from chartq_core.planners.builtin.language.tokens import Token
from chartq_core.planners.builtin.language.vocabulary import Cue, Lists, Vocabulary

GIVE_WAY = {"row", "unsupported", "sort_key", "rate", "first", "movement"}
"""Kinds of cue that a word is only when the data has no use for it."""
BESIDE_NAMES = {"unit", "sort_key", "row", "month", "quarter"}
"""Kinds that stay beside a name, for a later pass to choose."""
_LEADS = {"group", "aggregate", "role", "extreme", "bin"}
_BEFORE_A_VERB = {"and", "to", "you", "please", "then"}


def settle_clashes(
    tokens: list[Token],
    cues: dict[Span, list[Cue]],
    links: dict[Span, list[Link]],
    vocabulary: Vocabulary,
) -> None:
    """Takes the losing meaning out of `cues` or `links`."""
    context = _Context(tokens, cues, {start for start, _ in links}, vocabulary.lists)
    for name in sorted(span for span, found in links.items() if found[0].score >= FULL):
        for rival in [span for span in cues if span[0] == name[0] and span[1] >= name[1]]:
            kinds = {cue.kind for cue in cues[rival]}
            if kinds <= BESIDE_NAMES | GIVE_WAY:
                continue
            if not context.is_cue(rival, kinds, longer=rival != name):
                del cues[rival]
            elif rival == name:
                del links[name]


@dataclass(frozen=True)
class _Context:
    tokens: list[Token]
    cues: dict[Span, list[Cue]]
    linked: set[int]
    """Where names start."""
    lists: Lists

    def is_cue(self, span: Span, kinds: set[str], longer: bool) -> bool:
        start, end = span
        if "aggregate" in kinds and not longer:
            # "Count of orders", but "count by region".
            return self._past_articles(end) in self.linked
        if "group" in kinds and end == len(self.tokens):
            return False
        if self._is_led(start):
            # "Average size by region" holds no "size by".
            return longer and not kinds & {"role", "group", "parameter"}
        if longer:
            return True
        if "sort" in kinds:
            return self._is_verb(start, end)
        if kinds & {"template", "hint"}:
            return start == 0 and self._word(end) == "of"
        return self._word(start) in self.lists.grammar

    def _is_verb(self, start: int, end: int) -> bool:
        """As "rank" is in "and rank it from high to low" or "teams ranked by wins"."""
        opens = not start or self.tokens[start - 1].kind == "stop"
        opens = opens or self._word(start - 1) in _BEFORE_A_VERB
        later = (cue for span, found in self.cues.items() if span[0] >= end for cue in found)
        if opens and any(cue.kind in ("direction", "alphabet") for cue in later):
            return True
        has_key = self._word(end) == "by" and (start > 0 or self._word(start) != "order")
        return has_key and (opens or start - 1 in self.linked)

    def _is_led(self, start: int) -> bool:
        leads = (span for span, found in self.cues.items() if any(c.kind in _LEADS for c in found))
        return any(self._past_articles(end) == start for _, end in leads)

    def _past_articles(self, place: int) -> int:
        while self._word(place) in self.lists.articles:
            place += 1
        return place

    def _word(self, place: int) -> str:
        return self.tokens[place].text if place < len(self.tokens) else ""
