"""A quantity computed over each group of rows."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Pick, unchanged
from chartq_core.charts.outputs import YEAR, Output
from chartq_core.data.catalog import Column, Cube
from chartq_core.data.fields import Field, reachable
from chartq_core.data.roles import is_postal_code, is_year, name_words
from chartq_core.errors import Invalid, listing, nearest, quoted
from chartq_core.sql.trees import column, sql

Aggregate = Literal["count", "sum", "distinct", "mean", "median", "min", "max"]

_AGGREGATES: dict[Aggregate, tuple[str, str]] = {
    "count": ("COUNT($value)", "Count of"),
    "sum": ("SUM($value)", "Total"),
    "distinct": ("COUNT(DISTINCT $value)", "Number of distinct"),
    "mean": ("AVG($value)", "Average"),
    "median": ("QUANTILE_CONT(CAST($value AS DOUBLE), 0.5)", "Median"),
    "min": ("MIN($value)", "Minimum"),
    "max": ("MAX($value)", "Maximum"),
}
_COUNT_WORDS = {"count", "cnt", "n", "num", "number", "total", "freq", "frequency"}


@dataclass(frozen=True, eq=False)
class Measure:
    role: str
    aggregate: Aggregate
    pick: Pick | None
    """What is aggregated. None counts rows."""
    output: Output
    additive: bool
    """Whether the groups' values add up to the value of their union."""

    @property
    def column(self) -> exp.Column:
        return column(self.role)

    @property
    def title(self) -> str:
        return self.output.title

    @property
    def whole_numbers(self) -> bool:
        return self.aggregate in ("count", "distinct")

    @property
    def zero_when_empty(self) -> bool:
        """Whether a group with no rows measures zero, as opposed to nothing."""
        return self.additive or self.aggregate == "distinct"

    @property
    def phrase(self) -> str:
        """The title, inside a sentence. An acronym keeps its capitals."""
        title = self.title
        return title if title[1:2].isupper() else title[:1].lower() + title[1:]

    def retitled(self, title: str) -> "Measure":
        return replace(self, output=replace(self.output, title=title))

    def over_rows(self) -> exp.Expr:
        """The aggregate, over a frame that holds `pick`."""
        if self.pick is None:
            return sql("COUNT(*)")
        return sql(_AGGREGATES[self.aggregate][0], value=self.pick.column)


def measure(
    on: Drawing,
    reference: str | None,
    aggregate: Aggregate | None,
    role: str = "value",
    dates: bool = False,
) -> Measure:
    """`count` is the default without a field, and `sum` with one.

    `dates` allows the earliest or latest of a date, which can be written but is no length.
    """
    if on.table.cube:
        return _of_cube(on, on.table.cube, reference, aggregate, role)
    if reference is None:
        if aggregate not in (None, "count"):
            raise Invalid(
                "missing_value",
                f"The aggregate {quoted(aggregate)} needs a value to work on. "
                f"The numeric fields are {listing(_quantities(on))}.",
            )
        output = on.output("count", f"Number of {_row_noun(on)}", column(role))
        return Measure(role, "count", None, output, additive=True)
    aggregate = aggregate or "sum"
    if dates and aggregate in ("min", "max") and (field := on.field(reference)).column.temporal:
        title = f"{'Earliest' if aggregate == 'min' else 'Latest'} {field.label}"
        shown = sql("CAST($value AS TEXT)", value=column(role))
        output = on.output(f"{aggregate}_{field.column.name}", title, shown, "nominal")
        return Measure(role, aggregate, Pick(role, field), output, additive=False)
    counts = aggregate in ("count", "distinct")
    pick = Pick(role, on.field(reference)) if counts else quantity(on, role, reference)
    word, label = _AGGREGATES[aggregate][1], pick.field.label
    label = counted_noun(label) if aggregate == "distinct" else label
    repeated = name_words(label)[0] == word.lower()
    output = on.output(
        f"{aggregate}_{pick.field.column.name}",
        label[:1].upper() + label[1:] if repeated else f"{word} {label}",
        sql("CAST($value AS DOUBLE)", value=column(role)) if not counts else column(role),
        format=YEAR if aggregate in ("min", "max") and is_year(pick.field.column) else None,
    )
    return Measure(role, aggregate, pick, output, additive=aggregate in ("count", "sum"))


def second_measure(on: Drawing, reference: str | None, aggregate: Aggregate | None) -> Measure:
    """The measure that `value2` and `aggregate2` name."""
    return measure(on, reference, aggregate, role="value2")


def adds_up(on: Drawing, reference: str | None, aggregate: Aggregate | None) -> bool:
    """Whether the measure that these arguments name is additive."""
    cube = on.table.cube
    if cube is None:
        return aggregate in (None, "count", "sum")
    if reference is None:
        return bool(cube.additive)
    return on.field(reference).column.name in cube.additive


def counted_noun(label: str) -> str:
    """What the distinct values of a key stand for.

    >>> [counted_noun(label) for label in ("customer id", "city ID", "customers id", "colour")]
    ['customers', 'cities', 'customers', 'colour']
    """
    if not (key := re.fullmatch(r"([a-z ]{3,}) id", label, re.IGNORECASE)):
        return label
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", key[1])
    if stem.endswith(("ss", "us", "x", "ch", "sh")):
        return f"{stem}es"
    return stem if stem.endswith("s") else f"{stem}s"


def quantity(on: Drawing, role: str, reference: str) -> Pick:
    """A field on which arithmetic makes sense. True counts as 1."""
    field = on.field(reference)
    if not is_quantity(field.column):
        kind = "postal codes" if is_postal_code(field.column) else f"{field.column.type} values"
        raise Invalid(
            "not_numeric",
            f"{quoted(reference)} holds {kind}, not quantities. "
            f"The numeric fields are {nearest(reference, _quantities(on))}.",
        )
    return Pick(role, field, _as_integer if field.column.type == "boolean" else unchanged)


def is_quantity(target: Column) -> bool:
    return (target.numeric or target.type == "boolean") and not is_postal_code(target)


def _as_integer(node: exp.Expr) -> exp.Expr:
    return sql("CAST($node AS INTEGER)", node=node)


def _quantities(on: Drawing) -> list[str]:
    fields = reachable(on.data.catalog, on.table.name)
    return [field.reference for field in fields if field.column.role == "measure"]


def _row_noun(on: Drawing) -> str:
    label = on.table.label
    return label if label.lower().endswith("s") else "rows"


def _of_cube(
    on: Drawing, cube: Cube, reference: str | None, aggregate: Aggregate | None, role: str
) -> Measure:
    counts = [name for name in cube.measures if _COUNT_WORDS & set(name_words(name))]
    implied = counts if aggregate == "count" or len(cube.measures) > 1 else cube.measures
    if reference is None and len(implied) == 1:
        reference = implied[0]
    field = on.field(reference) if reference else None
    if field is None or field.path or field.column.name not in cube.measures:
        raise Invalid(
            "not_a_measure",
            f"{quoted(on.table.name)} is a cube, so value must name one of its measures: "
            f"{listing(cube.measures)}.",
        )
    if aggregate not in (None, "sum") and not _already_is(field, aggregate, counts):
        raise Invalid(
            "needs_rows",
            f"The aggregate {quoted(aggregate)} needs raw rows, and {quoted(on.table.name)} is a "
            f"cube. Leave aggregate out to draw {quoted(field.reference)} as it is stored.",
        )
    pick = quantity(on, role, field.reference)
    shown = sql("CAST($value AS DOUBLE)", value=column(role))
    output = on.output(field.column.name, field.label, shown)
    return Measure(role, "sum", pick, output, additive=field.column.name in cube.additive)


def _already_is(field: Field, aggregate: Aggregate | None, counts: list[str]) -> bool:
    if aggregate == "count":
        return field.column.name in counts
    spellings = {"mean", "avg", "average"} if aggregate == "mean" else {aggregate}
    return bool(spellings & set(name_words(field.column.name)))
