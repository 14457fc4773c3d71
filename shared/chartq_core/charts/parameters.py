"""The types of template parameters. Tool definitions and dropdowns are derived from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, Field
from pydantic.fields import FieldInfo

from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import is_quantity
from chartq_core.charts.splits import MAX_CATEGORIES, MAX_COLORS
from chartq_core.data.catalog import Column

FieldKind = Literal["category", "series", "axis", "number", "date", "any"]
Kind = Literal[
    "field", "fields", "choice", "grouping", "number", "integer", "boolean", "text", "values"
]


@dataclass(frozen=True)
class Binds:
    """Marks a parameter that names a field."""

    kind: FieldKind


def _one_line(text: str) -> str:
    return " ".join(text.replace("\x00", "").split())


_Reference = Annotated[str, Field(max_length=500)]

CategoryField = Annotated[_Reference, Binds("category")]
"""Splits rows into as many groups as an axis can hold."""
SeriesField = Annotated[_Reference, Binds("series")]
"""Splits rows into as many groups as colours or panels can tell apart."""
AxisField = Annotated[_Reference, Binds("axis")]
"""What a line can run along."""
NumberField = Annotated[_Reference, Binds("number")]
DateField = Annotated[_Reference, Binds("date")]
AnyField = Annotated[_Reference, Binds("any")]
Label = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Count = Annotated[int, Field(ge=1, le=MAX_CATEGORIES)]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    required: bool
    default: Any
    description: str
    binds: FieldKind | None
    choices: tuple[str, ...]


def read_parameter(name: str, info: FieldInfo) -> Parameter:
    parts = [*info.metadata, *_parts(info.annotation)]
    binds = next((part.kind for part in parts if isinstance(part, Binds)), None)
    choices = tuple(part for part in parts if isinstance(part, str))
    kinds: dict[Kind, object] = {
        "fields": binds and list in parts,
        "field": binds,
        "choice": choices,
        "grouping": Grouping in parts,
        "values": list in parts,
        "boolean": bool in parts,
        "number": float in parts,
        "integer": int in parts,
    }
    kind: Kind = next((kind for kind, holds in kinds.items() if holds), "text")
    default = None if info.is_required() else info.default
    return Parameter(
        name, kind, info.is_required(), default, info.description or "", binds, choices
    )


def suits(kind: FieldKind, column: Column) -> bool:
    """Whether a column is a sensible choice for a parameter. Drawing accepts more than this."""
    count = column.distinct or 0
    match kind:
        case "number":
            return is_quantity(column) and column.role in ("measure", "ordered")
        case "date":
            return column.temporal
        case "axis":
            return column.temporal or suits("number", column) or _is_sequence(column)
        case "category" | "series":
            most = MAX_CATEGORIES if kind == "category" else MAX_COLORS
            if column.role == "measure":
                return 0 < count <= 20
            return (column.temporal and kind == "category") or (
                count <= most and column.role != "text" and not column.temporal
            )
        case "any":
            return True


def _is_sequence(column: Column) -> bool:
    return column.role == "ordered" and (column.distinct or 0) <= MAX_CATEGORIES


def _parts(annotation: object) -> Iterator[object]:
    """Every type, literal and piece of metadata inside an annotation."""
    yield get_origin(annotation) or annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
