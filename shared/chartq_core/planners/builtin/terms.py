"""Read what is to be drawn: columns and counts, each with its aggregate and its role."""

from dataclasses import dataclass, field, replace

from chartq_core.planners.builtin import traits
from chartq_core.planners.builtin.items import EDGE, Item, Sentence
from chartq_core.planners.builtin.linking import FULL, Link
from chartq_core.planners.builtin.reading import Need, Reading, Term, Unclear

_COUNTS = ("count", "distinct")


@dataclass
class _Lead:
    """What has been said about the next term."""

    marker: str | None = None
    roles: set[str] = field(default_factory=set)
    aggregates: list[Item] = field(default_factory=list)
    joined: bool = False


def read_terms(sentence: Sentence, reading: Reading) -> None:
    _TermReader(sentence, reading).read()


class _TermReader:
    def __init__(self, sentence: Sentence, reading: Reading) -> None:
        self.sentence = sentence
        self.reading = reading
        self.lead = _Lead()
        self.made: dict[Item, Term] = {}
        self.last: Term | None = None

    def read(self) -> None:
        earlier, self.reading.terms = self.reading.terms, []
        for item in self.sentence.items:
            if item.stop or (item.used and item.cue("template")):
                self._close()
                self.last = self.last if item.word == "," else None
            elif not item.used:
                item.used = self._read(item)
        self._close()
        self.reading.terms += earlier
        if (order := self.reading.order) and order.ranking:
            self._rank_the_table()

    def _read(self, item: Item) -> bool:
        if item.cue("role"):
            self._role(item)
        elif marker := item.cue("group"):
            roles = self.lead.roles if not self.lead.aggregates else set()
            self._close()
            self.lead = _Lead(marker, roles)
        elif item.cue("aggregate"):
            self.lead.aggregates.append(item)
        elif item.cue("rate") and (flag := self._adjacent_flag(item)):
            flag.aggregate, flag.need = "mean", "required"
        elif item.cue("join") == "and":
            self._and(item)
        elif item.cue("join") == "to" and self._aggregates() == ["count"]:
            self._close()
        elif self._asks_which(item):
            self.lead.marker = "by"
        elif item.cue("bin"):
            self._close()
            self.lead.marker = "by"
        elif item.cue("every", "time", "unit") and not self._is_quantity(item):
            self._time(item)
        elif item.cue("row") and not (item.links and item.links[0].score >= FULL):
            self._rows(item)
        elif item.is_table and not self._is_aggregated_column(item):
            self._table(item)
        elif item.columns:
            self._column(item)
        else:
            return False
        return True

    def _role(self, item: Item) -> None:
        roles = {cue.meaning for cue in item.cues if cue.kind == "role"}
        lead = self.sentence.before(item, self.sentence.is_article)
        self._close()
        follows = lead.word in ("on", "as", "along") or item.word.startswith("as ")
        if follows and self.last and not item.word.endswith(" by"):
            self.last.roles |= roles
            self.last.need = "required"
        else:
            self.lead.roles = roles

    def _and(self, item: Item) -> None:
        if self.lead.aggregates and self.sentence.after(item, self.sentence.is_article).cue(
            "aggregate"
        ):
            return
        self._close()
        listed = self.last and self.sentence.before(item) in self.made
        self.lead = _Lead(self.last.marker if self.last and listed else None, joined=True)

    def _time(self, item: Item) -> None:
        unit = item.cue("every", "unit")
        lexicon = self.sentence.lexicon
        own = [k for k in item.columns if k.score >= FULL or not traits.is_measure(k.name)]
        if unit and not own:
            own = [Link(name, 0.9) for name in lexicon.by_key.get(unit, []) if name.column]
        links = [*own, *traits.time_links(lexicon, years=unit in (None, "year"))]
        if not (links := links or traits.time_like_links(lexicon, unit)):
            raise Unclear(f'"{item.text}" needs a column of dates, and this data has none.')
        if item.cue("every") or item.cue("time"):
            # "Average monthly sales": the aggregate and the role are still to be used.
            self.reading.terms.append(Term(item.text, links, marker="by", unit=unit))
            return
        self._add(item, links).unit = unit

    def _is_quantity(self, item: Item) -> bool:
        """As "hours" is in "average hours"."""
        measured = any(traits.is_measure(link.name) for link in item.columns)
        return measured and (
            bool(self.lead.aggregates) or not (self.lead.marker or self.lead.roles)
        )

    def _is_aggregated_column(self, item: Item) -> bool:
        measures = [k for k in item.columns if traits.is_measure(k.name) and k.score >= FULL]
        return bool(measures)

    def _rows(self, item: Item) -> None:
        if self.lead.aggregates and self._aggregates()[-1] in ("sum", *_COUNTS):
            self.lead.aggregates = []
            self._add(item, []).aggregate = "count"
        self.lead.marker = None

    def _table(self, item: Item) -> None:
        following = self.sentence.after(item)
        tables = [link for link in item.links if link.name.column is None]
        # A column such as "customer id" stands in where no key leads to the table itself.
        links = [*tables, *(replace(link, score=link.score - 0.8) for link in item.columns)]
        qualifies = following.columns and not following.used and not following.is_table
        counted = self.lead.aggregates and self._aggregates()[-1] in _COUNTS
        if (qualifies and not counted) or not (self.lead.aggregates or self._is_grouping()):
            self.reading.tables.append(tables)
            self.made[item] = Term(item.text, links)
        elif not self.lead.aggregates:
            self._add(item, links)
        elif set(self._aggregates()) <= {"sum", *_COUNTS}:
            self.lead.aggregates = []
            self._add(item, links).aggregate = "count"
        else:
            self.reading.tables.append(tables)
            if len(self.lead.aggregates) > 1:
                words = self.sentence.written(self.lead.aggregates[0], item)
                raise Unclear(f'"{words}" takes two steps of aggregation, and I can do one.')

    def _asks_which(self, item: Item) -> bool:
        """ "Which region", and "what region has the most", name a group."""
        order = self.reading.order
        asks = item.word == "which" or (item.word == "what" and order and order.ranking)
        return bool(asks and self.sentence.after(item).links and not self.sentence.before(item).links)

    def _is_grouping(self) -> bool:
        return bool(self.lead.marker or self.lead.roles)

    def _column(self, item: Item) -> None:
        links = self._qualified(item)
        following = self.sentence.after(item, lambda other: other.word == "of")
        if not following.used and following.columns and not following.is_table:
            if via := self._through_key(links, following):
                following.links = via
                return
            # In "product category" or "type of payment", the surer word is the term.
            adjacent = following is self.sentence.after(item)
            if _sureness(item) < _sureness(following) and (adjacent != item.plain or _sureness(item) < 2):
                if adjacent or item.plain:
                    return
        previous = self.sentence.before(item)
        if previous in self.made and not previous.is_table and previous.columns and _sureness(item) < 3:
            return
        partner = self.sentence.after(item)
        listed = partner.cue("join") == "and" and self.sentence.after(partner).columns
        led = self._is_grouping() or self.lead.aggregates or self.lead.joined or listed
        needs: tuple[Need, ...] = ("optional", "likely", "likely", "required")
        need = "required" if led else needs[_sureness(item)]
        aggregates = self._aggregates()
        if len(aggregates) > 1 and not self._are_listed():
            # "Average number of points" and "highest total cost" each name one aggregate.
            aggregates = [a for a in aggregates if a not in _COUNTS][-1:] or aggregates[-1:]
            if self._aggregates()[-1] in _COUNTS and not traits.is_measure(links[0].name):
                aggregates = self._aggregates()[-1:]
                if self._aggregates()[0] not in ("sum", *_COUNTS):
                    words = self.sentence.written(self.lead.aggregates[0], item)
                    raise Unclear(f'"{words}" takes two steps of aggregation, and I can do one.')
        lead, self.lead.aggregates = self.lead, []
        for aggregate in aggregates or [None]:
            self.lead = lead
            self._add(item, links, need).aggregate = aggregate

    def _qualified(self, item: Item) -> list[Link]:
        """Favour the columns of a table named beside it: "names of the singers"."""
        sentence = self.sentence
        owner = sentence.after(item, lambda o: sentence.is_article(o) or o.word in _OF)
        tables = {
            k.name.table.name
            for near in (owner, sentence.before(item))
            for k in near.links
            if near.is_table and not k.name.column
        }
        raised = [
            replace(link, score=link.score + 0.3) if link.name.table.name in tables else link
            for link in item.columns
        ]
        return sorted(raised, key=lambda link: -link.score)

    def _through_key(self, links: list[Link], following: Item) -> list[Link]:
        """ "Origin city" is the city of the row that the key `origin_id` points to."""
        return [
            replace(target, via=link.name.written)
            for link in links
            for key in link.name.table.foreign_keys
            for target in following.columns
            if key.fields == (link.name.written,) and key.target == target.name.table.name
        ]

    def _add(self, item: Item, links: list[Link], need: Need = "required") -> Term:
        lead = self.lead
        roles = set(lead.roles)
        if item.cue("sorted", "ranked"):
            roles.add("sort")
            need = "spare" if item.cue("sorted") else need
        counted = bool(lead.aggregates) and self._aggregates()[-1] in _COUNTS
        term = Term(
            item.text, links, "count" if counted else None, lead.marker, frozenset(roles), need
        )
        term.joined = lead.joined
        waiting = [] if counted else lead.aggregates
        self.lead, self.last = _Lead(aggregates=waiting), term
        self.made[item] = term
        self.reading.terms.append(term)
        return term

    def _close(self) -> None:
        """Settle the aggregates that no column followed: "order count", "age, on average"."""
        for item in self.lead.aggregates:
            aggregate = item.cue("aggregate") or "count"
            previous = self.sentence.before(item)
            term = self.made.get(previous)
            if (
                term
                and not term.aggregate
                and term in self.reading.terms
                and _takes(term, aggregate)
            ):
                term.aggregate, term.need = aggregate, "required"
            elif aggregate in _COUNTS or item.cue("sorted"):
                links = term.links if term and previous.is_table and not term.marker else []
                self.lead.aggregates = []
                self._add(item, links).aggregate = "count"
            else:
                self.reading.loose.append(aggregate)
        self.lead = _Lead()

    def _aggregates(self) -> list[str]:
        return [item.cue("aggregate") or "count" for item in self.lead.aggregates]

    def _are_listed(self) -> bool:
        """As in "average and minimum age"."""
        between = self.sentence.between(self.lead.aggregates[0], self.lead.aggregates[-1])
        return any(item.cue("join") for item in between)

    def _adjacent_flag(self, item: Item) -> Term | None:
        near = self.sentence.before(item)
        term = self.made.get(near)
        flags = (
            term and near is not EDGE and traits.yes_and_no(term.links[0].name, self.sentence.lists)
            if term and term.links
            else None
        )
        return term if flags else None

    def _rank_the_table(self) -> None:
        """In "top 5 products by price", the table's rows are what is ranked."""
        groups = (
            t for t in self.reading.terms if t.links and not t.aggregate and t.need != "spare"
        )
        if all(traits.is_measure(t.links[0].name) and (t.roles or not t.marker) for t in groups):
            tables = ((i, t) for i, t in self.made.items() if t not in self.reading.terms)
            if first := next((term for item, term in tables if item.is_table), None):
                first.marker = "by"
                self.reading.terms.insert(0, first)


_OF = ("of", "of each", "of every", "for each", "for", "each", "all")


def _sureness(item: Item) -> int:
    """From 0, for a word such as "order" where there is an order id, to 3, for a name in full."""
    best = item.links[0]
    if best.score < 0.95 and best.name.words[-1] in ("id", "name") and best.name.words[-1] not in item.word:
        return 0
    return 1 if best.score < FULL and len(item.tokens) == 1 else 2 if item.plain else 3




def _takes(term: Term, aggregate: str) -> bool:
    if term.marker in ("by", "each", "grouped", "split") and aggregate not in _COUNTS:
        return False
    measure = bool(term.links) and traits.is_measure(term.links[0].name)
    return measure or (aggregate in _COUNTS and not term.marker)
