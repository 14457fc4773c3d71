"""From grounded terms to the distinct things that a chart must show."""

from dataclasses import dataclass, replace
from typing import Any

from chartq_core.data.fields import Field
from chartq_core.planners.builtin import traits
from chartq_core.planners.builtin.grounding import Choice, Doubt, Grounding, fields_of
from chartq_core.planners.builtin.lexicon import Lexicon, Name
from chartq_core.planners.builtin.linking import FULL, Link
from chartq_core.planners.builtin.reading import Need, Reading, Term

_NEEDS: tuple[Need, ...] = ("required", "likely", "optional", "spare")
_FINER = {("day", "weekday"), ("month", "month_of_year"), ("hour", "hour_of_day")}


@dataclass(frozen=True, eq=False)
class Use:
    """A field, or a count of rows, with what the question says about it."""

    text: str
    name: Name | None
    field: Field | None
    aggregate: str | None = None
    marker: str | None = None
    roles: frozenset[str] = frozenset()
    need: Need = "required"
    unit: str | None = None
    grouping: dict[str, Any] | None = None
    joined: bool = False
    was: str | None = None
    summed: bool = False
    """It was asked for as "the number of", so as a measure it is summed."""
    key: "Use | None" = None
    """For a table, its key, where this is its label."""

    @property
    def is_measure(self) -> bool:
        numeric = self.name is not None and traits.is_measure(self.name)
        return bool(self.aggregate) or (numeric and not (self.marker or self.grouping))


def uses_of(reading: Reading, grounding: Grounding, lexicon: Lexicon) -> list[Use]:
    columns = [choice for _, choice in grounding.terms if choice and choice.link.name.column]
    uses = [
        use
        for term, choice in grounding.terms
        if (use := _use(term, choice, grounding, lexicon, columns))
    ]
    uses = _with_counts_settled(_with_doubts_settled(_merged(uses)), reading, lexicon)
    uses = _with_loose_aggregates(_merged(uses), reading, grounding, lexicon)
    if reading.hinted and not reading.order and any(use.marker for use in uses):
        # In "the distribution of titles by length", the titles are only the rows.
        uses = [replace(u, need="spare") if _only_names_rows(u, lexicon) else u for u in uses]
    return uses


def _with_doubts_settled(uses: list[Use]) -> list[Use]:
    """A chart needs a group and a measure. Where it has none, the likeliest mention is it."""
    for measure in (False, True):
        kind = [use for use in uses if use.is_measure == measure]
        # "Countries, sorted by area" says what to draw only in its order.
        likely = [u for u in kind if u.need == "likely" and u.field and not u.field.column.temporal]
        likely += [use for use in kind if use.need == "spare" and "sort" in use.roles][-1:]
        if likely and not any(use.need == "required" for use in kind):
            uses = [replace(use, need="required") if use is likely[0] else use for use in uses]
    return [replace(use, need="optional") if use.need == "likely" else use for use in uses]


def _use(
    term: Term, choice: Choice | None, grounding: Grounding, lexicon: Lexicon, columns: list[Choice]
) -> Use | None:
    said = (term.aggregate, term.marker, term.roles, term.need, term.unit, term.grouping)
    use = Use(term.text, None, None, *said, term.joined, term.was)
    if choice is None:
        return replace(use, marker=None)
    if term.aggregate == "usual" or (term.need == "spare" and "sort" in term.roles):
        use = replace(use, marker=None, aggregate=None if term.aggregate == "usual" else term.aggregate)
    name = choice.link.name
    if name.column is None:
        return _of_table(use, choice, grounding, lexicon, columns)
    use = replace(use, name=name, field=choice.field)
    if term.aggregate == "sum" and not traits.is_measure(name):
        # "Total customers" counts, but "total amount" never does, whatever the column holds.
        amount = traits.usual_aggregate(name, lexicon.vocabulary.lists) == "sum"
        countable = name.column.type == "string" or traits.is_key(name, lexicon.vocabulary.lists)
        plural = term.text.endswith("s") and name.column.role != "text"
        use = replace(use, aggregate="count") if countable and (plural or not amount) else use
    if term.unit and not name.column.temporal:
        return replace(use, unit=None)
    if term.marker and choice.link.score < FULL + 0.06 and not term.aggregate:
        return _by_label(use, choice, grounding, lexicon) or use
    return use


def _by_label(use: Use, choice: Choice, grounding: Grounding, lexicon: Lexicon) -> Use | None:
    """ "By origin" reads better with the names that `origin_id` points to than with the ids."""
    for key in choice.link.name.table.foreign_keys:
        label = traits.label_of(lexicon.tables[key.target], lexicon)
        if key.fields == (choice.link.name.written,) and label and traits.is_unique(label):
            for each in fields_of(lexicon, grounding.root.name).get(label, ()):
                if each.path[:-1] == choice.field.path and each.path and each.path[-1].key == key:
                    return replace(use, name=label, field=each, key=use)
    return None


def _of_table(
    use: Use, choice: Choice, grounding: Grounding, lexicon: Lexicon, columns: list[Choice]
) -> Use | None:
    table, path = choice.link.name, choice.field.path
    fields = fields_of(lexicon, grounding.root.name)

    def on(name: Name | None) -> Use | None:
        found = (each for each in (fields.get(name, ()) if name else ()) if each.path == path)
        return next((replace(use, name=name, field=each) for each in found), None)

    key = on(traits.key_of_table(table, lexicon))
    if use.aggregate:
        return replace(key, aggregate="distinct") if path and key else replace(use, marker=None)
    label = on(traits.label_of(table, lexicon))
    named = [c.link.name for c in columns if c.field.path == path]
    if any(_identifies(name, table, lexicon) for name in named):
        return None
    if label and key and label.name and _has_many_repeats(label.name):
        label = None
    if label is None and key is None:
        texts = (n for n in lexicon.of(table.table) if traits.column_of(n).type == "string")
        label = on(next((name for name in texts if traits.is_unique(name)), None))
    made = replace(label, key=key) if label else key
    # Every row is one of the root's, so "the price of each product" may need no such group.
    asked = use.marker in ("grouped", "split") or use.roles - {"sort"}
    others = any(not traits.is_measure(name) for name in named)
    return made and (replace(made, need="optional") if (not path or others) and not asked else made)


def _identifies(name: Name, table: Name, lexicon: Lexicon) -> bool:
    lists = lexicon.vocabulary.lists
    return name.words[-1] in lists.labels or name is traits.key_of_table(table, lexicon)


def _has_many_repeats(label: Name) -> bool:
    return (traits.column_of(label).distinct or 0) < 0.5 * (label.table.rows or 0)


def _merged(uses: list[Use]) -> list[Use]:
    """A question may mention one thing several times."""
    kept: list[Use] = []
    for use in uses:
        place = next((i for i, other in enumerate(kept) if _same(other, use)), None)
        if place is None:
            kept.append(use)
            continue
        old = kept[place]
        sorting = use.need == "spare"
        kept[place] = replace(
            old,
            aggregate=old.aggregate or (None if sorting else use.aggregate),
            marker=old.marker or (None if sorting else use.marker),
            roles=old.roles | use.roles,
            need=min(old.need, use.need, key=_NEEDS.index),
            unit=use.unit or old.unit,
            grouping=use.grouping or old.grouping,
            summed=old.summed or use.summed,
        )
    return kept


def _same(one: Use, other: Use) -> bool:
    if one.name is not other.name or (one.field and one.field.path) != (
        other.field and other.field.path
    ):
        return False
    if one.unit and other.unit and one.unit != other.unit:
        return (one.unit, other.unit) in _FINER
    if one.roles - {"sort"} and other.roles - {"sort"} and one.roles != other.roles:
        return one.name is None or not traits.is_measure(one.name)
    if one.aggregate == other.aggregate:
        return True
    aggregates = {one.aggregate, other.aggregate}
    return None in aggregates and not aggregates & {"count", "distinct"}


def _with_counts_settled(uses: list[Use], reading: Reading, lexicon: Lexicon) -> list[Use]:
    """Decide what "the number of X" counts, where X is a column."""
    settled: list[Use] = []
    idle: list[Use] = []
    for use in uses:
        name = use.name
        if name is None or use.aggregate not in ("count", "distinct") or use.was:
            settled.append(use)
            continue
        rows = Use(use.text, None, None, "count", roles=use.roles, need=use.need)
        others = [u for u in uses if u is not use and not u.is_measure and u.need != "spare"]
        flag = traits.yes_and_no(name, lexicon.vocabulary.lists)
        if any(other.name is name for other in others):
            settled.append(rows)
        elif use.aggregate == "count" and traits.is_measure(name):
            settled.append(replace(use, aggregate=None, summed=True))
        elif use.aggregate == "count" and traits.column_of(name).type == "boolean" and flag:
            settled.append(replace(use, aggregate="sum"))
        elif (
            use.marker
            and any(other.is_measure for other in uses if other is not use)
            and not reading.order
        ):
            settled.append(replace(use, aggregate=None))
        elif not any(u.need == "required" for u in others) and _wants_groups(reading, uses):
            settled += [replace(use, aggregate=None, marker="by", roles=frozenset()), rows]
            idle += others
        elif use.aggregate == "count" and _stands_for_rows(use, lexicon):
            settled.append(rows if not traits.column_of(name).missing else use)
        else:
            settled.append(replace(use, aggregate="distinct"))
    return [use for use in settled if use not in idle]


def _wants_groups(reading: Reading, uses: list[Use]) -> bool:
    """A chart of "the number of colours" has a bar for each colour; a bare question has a figure."""
    templates = [*reading.named, *reading.hinted]
    return bool(reading.order or reading.wishes or templates) and "kpi" not in templates


def _stands_for_rows(use: Use, lexicon: Lexicon) -> bool:
    """A column whose values hardly repeat is the rows' own name, as "title" is for films."""
    assert use.name and use.field
    column = use.field.column
    if use.field.path or traits.is_key(use.name, lexicon.vocabulary.lists):
        return not use.field.path and traits.is_unique(use.name)
    return (column.distinct or 0) > 0.6 * (use.name.table.rows or 0)


def _only_names_rows(use: Use, lexicon: Lexicon) -> bool:
    bare = use.field and use.field.column.role == "identifier" and not (use.marker or use.aggregate)
    return bool(bare) and use.text.endswith("s") and _stands_for_rows(use, lexicon)


def _with_loose_aggregates(
    uses: list[Use], reading: Reading, grounding: Grounding, lexicon: Lexicon
) -> list[Use]:
    """Give "on average" to the question's measure, or else to the table's only one."""
    for aggregate in reading.loose:
        numbers = [u for u in uses if u.name and traits.is_measure(u.name) and u.need != "spare"]
        if aggregate == "usual" and numbers:
            continue
        aggregate = "sum" if aggregate == "usual" else aggregate
        numbers.sort(key=lambda use: (bool(use.aggregate and not use.was), bool(use.marker)))
        if numbers and (not numbers[0].aggregate or numbers[0].was):
            changed = replace(numbers[0], aggregate=aggregate, need="required")
            uses = [changed if use is numbers[0] else use for use in uses]
        elif not any(
            use.aggregate == aggregate or (use.aggregate and aggregate == "sum") for use in uses
        ):
            uses = [*uses, _implied_measure(aggregate, grounding, lexicon)]
    return uses


def _implied_measure(aggregate: str, grounding: Grounding, lexicon: Lexicon) -> Use:
    lists, fields = lexicon.vocabulary.lists, fields_of(lexicon, grounding.root.name)
    names = [name for name in lexicon.of(grounding.root) if traits.is_measure(name)]
    if aggregate == "sum":
        names = [name for name in names if traits.usual_aggregate(name, lists) == "sum"]
    if not names:
        return Use(aggregate, None, None, "count" if aggregate == "sum" else aggregate)
    if len(names) > 1:
        rivals = [Choice(Link(name, 0), fields[name][0], 0) for name in names]
        grounding.doubts.append(Doubt("average" if aggregate == "mean" else aggregate, rivals))
    return Use(aggregate, names[0], fields[names[0]][0], aggregate)
