"""From grounded terms to the distinct things that a chart must show."""

from dataclasses import dataclass, replace
from typing import Any

from chartq_core.data.fields import Field
from chartq_core.planners.builtin.choosing.grounding import Choice, Grounding, fields_of
from chartq_core.planners.builtin.grammar.reading import COUNTS, Need, Reading, Term
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.lexicon import Lexicon, Name
from chartq_core.planners.builtin.language.linking import NAMED_IN_FULL

_NEEDS: tuple[Need, ...] = ("required", "likely", "optional", "spare")
_FINER = {("day", "weekday"), ("month", "month_of_year"), ("hour", "hour_of_day")}


@dataclass(frozen=True, eq=False)
class Use:
    """A field, or a count of rows, with what the question says about it. See `Term`."""

    name: Name | None
    field: Field | None
    aggregate: str | None = None
    marker: str | None = None
    roles: frozenset[str] = frozenset()
    need: Need = "required"
    unit: str | None = None
    grouping: dict[str, Any] | None = None
    joined: bool = False
    per: bool = False
    was: str | None = None
    plural: bool = False
    summed: bool = False
    """It was asked for as "the number of", so as a measure it is summed."""
    key: "Use | None" = None
    """For a table, its key, where this is its label."""

    @property
    def numeric(self) -> bool:
        return self.name is not None and traits.is_measure(self.name)

    @property
    def is_measure(self) -> bool:
        return bool(self.aggregate) or (self.numeric and not (self.marker or self.grouping))


def uses_of(reading: Reading, grounding: Grounding, lexicon: Lexicon) -> list[Use]:
    uses = []
    for term, choice in grounding.terms:
        use = _as_said(term)
        if choice is None:
            uses.append(replace(use, marker=None))
        elif choice.link.name.column:
            uses.append(_of_column(use, choice, grounding, lexicon))
        elif shown := _of_table(use, choice, reading, grounding, lexicon):
            uses.append(shown)
    return merged(uses)


def merged(uses: list[Use]) -> list[Use]:
    """A question may mention one thing several times."""
    kept: list[Use] = []
    for use in uses:
        place = next((i for i, other in enumerate(kept) if _same(other, use)), None)
        if place is None:
            kept.append(use)
            continue
        old, aside = kept[place], use.need == "spare"
        kept[place] = replace(
            old,
            aggregate=old.aggregate or (None if aside else use.aggregate),
            marker=old.marker or (None if aside else use.marker),
            roles=old.roles | use.roles,
            need=min(old.need, use.need, key=_NEEDS.index),
            unit=use.unit or old.unit,
            grouping=use.grouping or old.grouping,
            summed=old.summed or use.summed,
        )
    return kept


def _as_said(term: Term) -> Use:
    sorting = term.need == "spare" and "sort" in term.roles
    return Use(
        None,
        None,
        aggregate=None if term.aggregate == "usual" else term.aggregate,
        marker=None if sorting else term.marker,
        roles=term.roles,
        need=term.need,
        unit=term.unit,
        grouping=term.grouping,
        joined=term.joined,
        per=term.per,
        was=term.was,
        plural=term.text.lower().endswith("s"),
    )


def _of_column(use: Use, choice: Choice, grounding: Grounding, lexicon: Lexicon) -> Use:
    name, column, lists = choice.link.name, choice.field.column, lexicon.vocabulary.lists
    use = replace(use, name=name, field=choice.field, unit=use.unit if column.temporal else None)
    if use.aggregate == "sum" and (column.type == "string" or traits.is_key(name, lists)):
        # "Total customers" counts, but "total amount" never does, whatever the column holds.
        amount = traits.usual_aggregate(name, lists) == "sum" and not traits.is_key(name, lists)
        return use if amount else replace(use, aggregate="count")
    if use.marker and not use.aggregate and choice.link.score < NAMED_IN_FULL:
        return _by_label(use, choice, grounding, lexicon) or use
    return use


def _by_label(use: Use, choice: Choice, grounding: Grounding, lexicon: Lexicon) -> Use | None:
    """A chart "by origin" reads better with the names that `origin_id` points to."""
    for key in choice.link.name.table.foreign_keys:
        label = traits.label_of(lexicon.tables[key.target], lexicon)
        if key.fields == (choice.link.name.written,) and label and traits.is_unique(label):
            for each in fields_of(lexicon, grounding.root.name).get(label, ()):
                if each.path and each.path[:-1] == choice.field.path and each.path[-1].key == key:
                    return replace(use, name=label, field=each, key=use)
    return None


def _of_table(
    use: Use, choice: Choice, reading: Reading, grounding: Grounding, lexicon: Lexicon
) -> Use | None:
    """A table is counted by its rows, and grouped by its label or else its key."""
    table, path = choice.link.name, choice.field.path
    fields = fields_of(lexicon, grounding.root.name)

    def on(name: Name | None) -> Use | None:
        found = (each for each in (fields.get(name, ()) if name else ()) if each.path == path)
        return next((replace(use, name=name, field=each) for each in found), None)

    key = on(traits.key_of_table(table, lexicon))
    if use.aggregate:
        return replace(key, aggregate="distinct") if path and key else replace(use, marker=None)
    beside = [
        other.link.name
        for term, other in grounding.terms
        if other and other.link.name.column and other.field.path == path
        if term.roles <= {"sort", "x"}
    ]
    labels = lexicon.vocabulary.lists.labels
    if any(set(name.words[-1:]) & set(labels) or (key and name is key.name) for name in beside):
        return None
    label = on(_label(table, lexicon, keyed=key is not None))
    if not (label or path or reading.named) and reading.order and reading.order.ranking:
        # The five largest orders have only ids to go by, so they are listed and not drawn.
        return None
    made = replace(label, key=key) if label else key
    # Every row is one of the root's, so "the price of each product" may need no such group.
    asked = use.marker in ("grouped", "split") or use.roles - {"sort"}
    idle = not path or any(not traits.is_measure(name) for name in beside)
    return replace(made, need="optional") if made and idle and not asked else made


def _label(table: Name, lexicon: Lexicon, keyed: bool) -> Name | None:
    label = traits.label_of(table, lexicon)
    if keyed:
        # A label that many rows share would merge them.
        return label if label and traits.hardly_repeats(label) else None
    texts = (name for name in lexicon.of(table.table) if traits.column_of(name).type == "string")
    return label or next((name for name in texts if traits.is_unique(name)), None)


def _same(one: Use, other: Use) -> bool:
    paths = {use.field.path if use.field else None for use in (one, other)}
    if one.name is not other.name or len(paths) > 1:
        return False
    if one.unit and other.unit and one.unit != other.unit:
        return (one.unit, other.unit) in _FINER
    roles = one.roles - {"sort"}, other.roles - {"sort"}
    if all(roles) and roles[0] != roles[1]:
        return not one.numeric
    aggregates = {one.aggregate, other.aggregate}
    return len(aggregates) == 1 or (None in aggregates and not aggregates & set(COUNTS))
