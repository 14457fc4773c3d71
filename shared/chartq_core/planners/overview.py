"""The data, described for a model in a bounded number of bytes."""

import re
from dataclasses import dataclass
from functools import lru_cache

import orjson

from chartq_core.data.catalog import Catalog, Column, Scalar, Table

_BUDGET = 16_000
_TYPES = {"string": "text", "integer": "int", "boolean": "bool"}


@dataclass(frozen=True)
class Detail:
    values: int
    characters: int
    """Of each description."""
    columns: int | None = None
    """How many columns of a table are listed."""


FULL = Detail(values=12, characters=160)
_LEVELS = (FULL, Detail(6, 60), Detail(4, 0), Detail(2, 0), Detail(0, 0))


@dataclass(frozen=True)
class Overview:
    text: str
    shortened: bool
    """Whether anything is left out that a column search would find."""


@lru_cache(maxsize=256)
def overview(catalog: Catalog) -> Overview:
    """The most detailed description that fits."""
    widest = max(len(table.columns) for table in catalog.tables)
    cuts = (Detail(0, 0, int(widest * 0.7**k)) for k in range(1, 40))
    for detail in (*_LEVELS, *cuts):
        text = "\n\n".join(_table(table, detail) for table in catalog.tables)
        if len(text.encode()) <= _BUDGET:
            break
    return Overview(text, shortened=detail is not FULL)


def column_line(column: Column, detail: Detail = FULL) -> str:
    """As in `sex: text, 2 values: "FEMALE", "MALE"`."""
    facts = [_TYPES.get(column.type, column.type)]
    if column.role == "identifier":
        facts[0] += " id"
    if detail.values and column.minimum is not None and column.role != "identifier":
        facts.append(f"{_short(column.minimum)} to {_short(column.maximum)}")
    elif detail.values and column.type == "string" and column.values:
        few = column.role in ("identifier", "text")
        shown = column.values[: min(detail.values, 2) if few else detail.values]
        total = column.distinct or len(column.values)
        count = f"{total} values, such as " if len(shown) < total else ""
        facts.append(count + ", ".join(map(_short, shown)))
    if detail.characters and column.missing:
        facts.append(f"{column.missing} missing")
    if detail.characters and len(column.description) > 1:
        facts.append(f"described as {_short(column.description, detail.characters)}")
    return f"{written(column.name)}: {'; '.join(facts)}"


def written(name: str) -> str:
    """Anything but a plain name is a JSON string, so that none can pass for an instruction."""
    return name if re.fullmatch(r"[\w.]{1,80}", name) else orjson.dumps(name).decode()


def _table(table: Table, detail: Detail) -> str:
    rows = "" if table.rows is None else f"{table.rows} rows, "
    lines = [f"Table {written(table.name)} ({rows}{len(table.columns)} columns)"]
    if table.description and detail.characters:
        lines.append(f"Described as {_short(table.description, 2 * detail.characters)}")
    if cube := table.cube:
        lines.append(
            f"A cube: already aggregated. Dimensions: {_names(cube.dimensions)}. "
            f"Use one of these as value, with no aggregate: {_names(cube.measures)}."
        )
    lines += [
        f"Key: {_names(key.fields)} -> {written(key.target)}({_names(key.target_fields)})"
        for key in table.foreign_keys
    ]
    lines += [f"- {column_line(column, detail)}" for column in table.columns[: detail.columns]]
    if detail.columns is not None and detail.columns < len(table.columns):
        lines.append("More columns are found with SearchColumns.")
    return "\n".join(lines)


def _names(names: tuple[str, ...]) -> str:
    return ", ".join(map(written, names))


def _short(value: Scalar | None, characters: int = 40) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, str) and len(value) > characters:
        value = f"{value[:characters]}…"
    return orjson.dumps(value).decode()
