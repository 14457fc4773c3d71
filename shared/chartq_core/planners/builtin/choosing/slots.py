"""A template's field parameters, and how well a field suits each: good charting practice."""

from dataclasses import dataclass
from functools import lru_cache

from chartq_core.charts.measures import is_quantity
from chartq_core.charts.parameters import Parameter
from chartq_core.charts.splits import MAX_CATEGORIES, MAX_COLORS
from chartq_core.charts.template import Template
from chartq_core.charts.time_units import PERIODS
from chartq_core.planners.builtin.choosing.uses import Use
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.lexicon import Name
from chartq_core.planners.builtin.language.tokens import singular
from chartq_core.planners.builtin.language.vocabulary import ParameterWords, Vocabulary

_CLEAR_COLORS = 12


@dataclass(frozen=True, eq=False)
class Slot:
    parameter: Parameter
    words: ParameterWords
    aggregate: str | None
    unit: str | None
    grouping: str | None
    """The parameters that aggregate, truncate and group its field."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def roles(self) -> set[str]:
        return {self.name, self.words.role or self.name}

    @property
    def summarises(self) -> bool:
        return bool(self.aggregate) and not self.words.aggregated_with

    def is_named_for(self, name: Name) -> bool:
        return any(singular(word) in name.words for word in self.words.columns)


@lru_cache(maxsize=256)
def slots_of(template: type[Template], vocabulary: Vocabulary) -> tuple[Slot, ...]:
    parameters = template.parameters()
    blank = template.model_construct(**{name: p.default for name, p in parameters.items()})

    def helper(slot: str, kind: str) -> str | None:
        own = [name for name in parameters if name.endswith(kind)]
        aimed = (n for n in own if n == f"{slot}_{kind}" or blank.target_of(n) == slot)
        return next(aimed, None)

    slots = []
    for name, parameter in parameters.items():
        if parameter.binds:
            words = vocabulary.parameter(template.name, name)
            implied = name.replace("value", "aggregate")
            aggregate = words.aggregate or (
                implied if implied in parameters.keys() - {name} else None
            )
            unit, grouping = helper(name, "time_unit"), helper(name, "grouping")
            slots.append(Slot(parameter, words, aggregate, unit, grouping))
    return tuple(slots)


def fit(slot: Slot, use: Use, vocabulary: Vocabulary, implied: str | None) -> float | None:
    """None where the field cannot go there at all. `implied` is the template's own aggregate."""
    if use.aggregate and not slot.aggregate:
        # An aggregate from the last chart gives way to a template that draws the values themselves.
        own = use.aggregate == implied or use.was
        numeric = use.name and traits.is_measure(use.name) and slot.parameter.binds == "number"
        return 1 - 0.3 * bool(use.was) if own and numeric else None
    if use.name is None:
        return 1 if use.aggregate == "count" else None
    if (use.grouping and not slot.grouping) or (use.unit and not slot.unit):
        return None
    match slot.parameter.binds:
        case "number":
            base = _as_number(slot, use, use.name, vocabulary)
        case "category":
            base = _as_category(use, use.name)
        case "series":
            base = _as_series(use, use.name)
        case "axis":
            base = _as_axis(use, use.name)
        case "date":
            base = 1 if traits.column_of(use.name).temporal else None
        case _:
            base = 0.45 if use.marker or traits.column_of(use.name).temporal else 0.8
    return base and base + 0.5 * slot.is_named_for(use.name)


def _as_number(slot: Slot, use: Use, name: Name, vocabulary: Vocabulary) -> float | None:
    column = traits.column_of(name)
    if use.aggregate in ("count", "distinct") or (
        use.aggregate in ("min", "max") and column.temporal
    ):
        return 1
    if not is_quantity(column) or (name.table.cube and not traits.is_measure(name)):
        return None
    if use.aggregate:
        return (
            None
            if traits.is_key(name, vocabulary.lists) and use.aggregate in ("sum", "mean")
            else 1
        )
    if use.marker == "split" and not use.roles:
        return None
    if not traits.is_measure(name):
        if use.marker and slot.summarises:
            return None
        return 0.55 if column.type == "boolean" and not use.marker else 0.2
    if use.marker in ("each", "grouped") and slot.summarises and not (use.summed or use.joined):
        return None
    grouped = use.marker not in (None, "against")
    if not slot.summarises:
        return 0.15 if traits.is_discrete(name) else 0.92 - 0.05 * grouped
    if traits.is_discrete(name) and not (use.summed and use.plural):
        return 0.65 - 0.4 * grouped
    summed = use.summed or traits.usual_aggregate(name, vocabulary.lists) == "sum"
    return (0.95 if summed else 0.85) - 0.3 * grouped


def _as_category(use: Use, name: Name) -> float | None:
    column = traits.column_of(name)
    if use.grouping or column.temporal:
        return 1
    if name.table.cube and traits.is_measure(name):
        return None
    if use.is_measure and "sort" in use.roles:
        return None
    if traits.is_measure(name):
        few = traits.is_discrete(name)
        base = 0.95 if few else 0.2 if (column.distinct or 0) <= MAX_COLORS else -0.5
        return base + 0.1 * (use.marker not in (None, "against"))
    # The field with more values makes the better axis, and the worse legend.
    return 1 + min(column.distinct or 0, MAX_CATEGORIES) / 1e5


def _as_series(use: Use, name: Name) -> float | None:
    column = traits.column_of(name)
    count = column.distinct or 0
    if use.grouping:
        return 0.7
    if count > MAX_COLORS or (name.table.cube and traits.is_measure(name)):
        return None
    if traits.is_measure(name) and not traits.is_discrete(name):
        return 0.1 if use.marker or use.roles else None
    if traits.is_unique(name) and use.field and not (use.field.path or use.marker == "grouped"):
        return 0.05
    return (0.7 if count <= _CLEAR_COLORS else 0.55) - 0.3 * column.temporal


def _as_axis(use: Use, name: Name) -> float | None:
    column = traits.column_of(name)
    if traits.is_time(name):
        return 1.2 if use.unit is None or use.unit in PERIODS else 0.8
    if column.role == "ordered":
        return 0.9
    return 0.25 if column.numeric else 0.1
