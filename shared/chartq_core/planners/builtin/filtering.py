"""Turn conditions into operations on the active filters."""

from collections.abc import Collection, Sequence

from chartq_core.contracts.filters import Filter, IntervalRange, Scope
from chartq_core.data.relations import Path, fans_out
from chartq_core.planners.builtin.choosing.grounding import Choice, Grounding
from chartq_core.planners.builtin.grammar.reading import Condition, Test, Unclear
from chartq_core.planners.builtin.language.items import Item, Sentence
from chartq_core.planners.tools import Operation


def removals(sentence: Sentence, active: Sequence[Filter]) -> list[Operation]:
    """For "clear the filters", "remove the region filter" and "all regions"."""
    operations: list[Operation] = []
    for item in sentence.unused():
        if item.cue("filter") == "none":
            item.used = True
            operations.append(Operation(op="clear"))
        elif item.cue("filter"):
            operations += _remove_named(sentence, item, active)
        elif item.cue("all") and (named := _filters_on(sentence.after(item), active)):
            alone = all(
                o.plain or o.cues or o.stop for o in sentence.items if o is not sentence.after(item)
            )
            sentence.after(item).used = alone
            operations += [Operation(op="remove", id=given.id) for given in named]
    return operations


def changes(
    grounding: Grounding, drawn: Collection[Path] | None, active: Sequence[Filter], adding: bool
) -> list[Operation]:
    """`drawn` holds the paths of the chart's fields, or is None when no chart is drawn."""
    filters: list[Filter] = []
    for condition, test, choice in grounding.conditions:
        if new := _filter(condition, test, choice, grounding, drawn):
            twin = next((old for old in filters if _is_same_field(old, new)), None)
            union = twin and _joined(twin, new, adding=True)
            filters = [old for old in filters if not (union and old is twin)] + [union or new]
    operations = []
    replaceable = [old for old in active if old.origin != "host"]
    for new in filters:
        old = next((old for old in replaceable if _is_same_field(old, new)), None)
        if old is None or (new.exclude and not old.exclude and not _joined(old, new, adding)):
            operations.append(Operation(op="add", filter=new))
            continue
        replaceable.remove(old)
        if adding and old.exclude and not new.exclude and old.point_values == new.point_values:
            operations.append(Operation(op="remove", id=old.id))
        else:
            changed = _joined(old, new, adding) or new
            operations.append(Operation(op="modify", id=old.id, filter=changed))
    return operations


def _remove_named(sentence: Sentence, item: Item, active: Sequence[Filter]) -> list[Operation]:
    verb = sentence.before(item, lambda other: not other.cue("remove", "negation"))
    if verb.stop:
        return []
    end = sentence.after(item, lambda other: not other.cue("join"))
    last = sentence.before(end) if end.tokens else sentence.items[-1]
    clause = sentence.between(verb, last)
    mentions = [o for o in clause if o.columns or o.values or o.number is not None or o.unknown]
    for other in clause:
        other.used = True
    if any(other.cue("relative") == "last" or other.word in ("that", "undo") for other in clause):
        own = [given for given in active if given.origin != "host"]
        return [Operation(op="remove", id=given.id) for given in own[-1:]] or [
            Operation(op="clear")
        ]
    if not mentions:
        return [Operation(op="clear")]
    found = {given.id for mention in mentions for given in _filters_on(mention, active, True)}
    if not found:
        raise Unclear(f'No active filter is about "{sentence.written(*mentions)}".')
    return [Operation(op="remove", id=given.id) for given in active if given.id in found]


def _filters_on(item: Item, active: Sequence[Filter], any_origin: bool = False) -> list[Filter]:
    columns = {(k.name.table.name, k.name.written) for k in (*item.columns, *item.values)}
    timely = item.word == "date" or item.cue("unit") or item.number is not None

    def is_meant(given: Filter) -> bool:
        span = given.interval_range
        dated = span is not None and isinstance(span.min or span.max, str)
        return (given.entity, given.field) in columns or bool(timely and dated)

    return [given for given in active if is_meant(given) and (any_origin or given.origin != "host")]


def _filter(
    condition: Condition,
    test: Test,
    choice: Choice,
    grounding: Grounding,
    drawn: Collection[Path] | None,
) -> Filter | None:
    root, path, table = grounding.root.name, choice.field.path, choice.field.table.name
    on_path = drawn is None or any(other[: len(path)] == path for other in drawn)
    if condition.presence:
        if not path or (
            not condition.absent and drawn is not None and (on_path or not fans_out(path))
        ):
            return None
        return Filter(
            entity=table,
            field=path[-1].target_fields[0],
            filter_type="point",
            point_values=[None],
            exclude=True,
            scope=Scope(entity=root, match="none" if condition.absent else "any"),
        )
    entity, field, scope, exclude = table, choice.field.column.name, None, condition.exclude
    if fans_out(path) and condition.absent:
        scope, exclude = Scope(entity=root, match="none"), False
    elif fans_out(path) and (drawn is None or not on_path):
        # A filter on a child table says nothing of its parent, unless it is scoped to it.
        scope = Scope(entity=root)
    elif path and not choice.field.reference.startswith(f"{table}.") and not fans_out(path):
        entity, field = root, choice.field.reference
    return Filter(
        entity=entity,
        field=field,
        filter_type="interval" if test.span else "point",
        point_values=list(test.values) or None,
        interval_range=test.span,
        exclude=exclude,
        scope=scope,
    )


def _is_same_field(one: Filter, other: Filter) -> bool:
    return (one.entity, one.field) == (other.entity, other.field)


def _joined(old: Filter, new: Filter, adding: bool) -> Filter | None:
    """The one filter that both amount to, or None where the new one replaces the old."""
    if old.scope != new.scope:
        return None
    if old.point_values and new.point_values:
        if old.exclude == new.exclude and (adding or new.exclude):
            values = list(dict.fromkeys([*old.point_values, *new.point_values]))
        elif new.exclude or (adding and old.exclude):
            values = [value for value in old.point_values if value not in new.point_values]
        else:
            return None
        return (
            new.model_copy(update={"point_values": values, "exclude": old.exclude})
            if values
            else new
        )
    a, b = old.interval_range, new.interval_range
    if not (a and b) or old.exclude or new.exclude:
        return None
    low, high = (a, b) if b.min is None else (b, a)
    if low.min is None or high.max is None or (b.min is not None and b.max is not None):
        return None
    if not _ascends(low.min, high.max):
        return None
    span = IntervalRange(
        min=low.min, max=high.max, min_exclusive=low.min_exclusive, max_exclusive=high.max_exclusive
    )
    return new.model_copy(update={"interval_range": span})


def _ascends(low: float | str, high: float | str) -> bool:
    if isinstance(low, str) or isinstance(high, str):
        return str(low) < str(high)
    return low < high
