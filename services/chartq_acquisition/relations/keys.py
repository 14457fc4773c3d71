"""Make keys true to the data: their columns exist, compare, and are unique if said to be."""

from collections.abc import Collection, Mapping, Sequence

from sqlglot import exp

from chartq_acquisition.drafts import counted
from chartq_acquisition.tables import Built, write_table
from chartq_acquisition.workbench import Workbench, parquet
from chartq_core.data.catalog import Catalog, Column, ForeignKey, Table
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import column, named, sql

Tables = Mapping[str, Built]

_EMPTY = {
    "integer": "BIGINT",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "time": "TIME",
}


def resolved(catalog: Catalog, table: Table, key: ForeignKey) -> ForeignKey:
    """The key with each name spelt as the tables spell it."""
    target = catalog.table(key.target)
    if not key.fields or len(key.fields) != len(key.target_fields):
        raise Invalid(
            "invalid_key", f"A foreign key must pair each field with one of {quoted(target.name)}."
        )
    return ForeignKey(
        fields=tuple(table.column(name).name for name in key.fields),
        target=target.name,
        target_fields=tuple(target.column(name).name for name in key.target_fields),
    )


def is_unique(bench: Workbench, built: Built, fields: Sequence[str]) -> bool:
    """Rows with a missing part match nothing, so they do not count."""
    if len(fields) == 1:
        only = built.table.column(fields[0])
        return (only.distinct or 0) + (only.missing or 0) == built.table.rows
    query = sql(
        "SELECT 1 FROM $table WHERE $present GROUP BY $fields HAVING count(*) > 1 LIMIT 1",
        table=parquet(built.path),
        present=_present(fields),
        fields=[column(name) for name in fields],
    )
    return not bench.rows(query)


def unmatched(bench: Workbench, tables: Tables, built: Built, key: ForeignKey) -> tuple[int, int]:
    """How many rows, and how many distinct keys, have no match in the target."""
    target = tables[key.target]
    tests = []
    for own, other in zip(key.fields, key.target_fields, strict=True):
        near, far = built.table.column(own), target.table.column(other)
        sides: list[exp.Expr] = [column(own, "near"), column(other, "far")]
        if not _comparable(near, far):
            sides = [_as_text(near, sides[0]), _as_text(far, sides[1])]
        tests.append(sql("$a = $b", a=sides[0], b=sides[1]))
    query = sql(
        "SELECT count(*), count(DISTINCT row($fields)) FROM (SELECT * FROM $near WHERE $present) "
        "AS near ANTI JOIN (SELECT * FROM $far) AS far ON $match",
        fields=[column(name, "near") for name in key.fields],
        near=parquet(built.path),
        far=parquet(target.path),
        present=_present(key.fields),
        match=exp.and_(*tests),
    )
    ((rows, keys),) = bench.rows(query)
    return rows, keys


def make_comparable(bench: Workbench, tables: Tables, fixed: Collection[tuple[str, str]]) -> None:
    """Where a key's sides differ in type, both become text, unless the user `fixed` a type."""
    adopted: set[tuple[str, str]] = set()
    while clash := _clash(tables):
        (built, own), (other, theirs) = clash
        # A column with no values is text only by default, and takes the other side's type once.
        if empty := theirs.distinct == 0 and (other.table.name, theirs.name) not in adopted:
            (other, theirs), (built, own) = clash
        adopted.add((built.table.name, own.name))
        if (built.table.name, own.name) in fixed:
            raise Invalid(
                "incomparable_key",
                f"Column {quoted(own.name)} of {quoted(built.table.name)} cannot have the type "
                f"{own.type}: a key joins it to {quoted(theirs.name)} of "
                f"{quoted(other.table.name)}, whose type is {theirs.type}. Correct both.",
            )
        kind = theirs.type if empty else "string"
        value: exp.Expr = column(own.name)
        value = _as_text(own, value) if kind == "string" else sql(f"CAST(NULL AS {_EMPTY[kind]})")
        columns = built.table.columns
        query = sql(
            "SELECT $values FROM $table",
            values=[named(value if c is own else column(c.name), c.name) for c in columns],
            table=parquet(built.path),
        )
        earlier = built.path
        built.path, _, profiled = write_table(bench, built.table.name, query, 64 * len(columns))
        if earlier.is_relative_to(bench.package):
            earlier.unlink()
        built.change_column(
            own.name, **dict(profiled[columns.index(own)]) | {"description": own.description}
        )
        if own.distinct:
            built.notes.append(
                f"Column {quoted(own.name)} became text, to match {quoted(theirs.name)} of "
                f"{quoted(other.table.name)}."
            )


def check_keys(bench: Workbench, tables: Tables, built: Built) -> list[str]:
    """Set whether each foreign key is unique, and return what the user should know of them."""
    keys, notes = [], []
    for key in built.table.foreign_keys:
        unique = is_unique(bench, tables[key.target], key.target_fields)
        keys.append(key.model_copy(update={"unique": unique}))
        if not unique:
            notes.append(
                f"The key {listing(key.fields)} is joined as many-to-many, because "
                f"{listing(key.target_fields)} repeats in {quoted(key.target)}."
            )
        if rows := unmatched(bench, tables, built, key)[0]:
            notes.append(
                f"In {counted(rows, 'row')}, {listing(key.fields)} matches nothing in "
                f"{quoted(key.target)}."
            )
    built.change(foreign_keys=tuple(keys))
    return notes


def mark_identifiers(tables: Tables, chosen: Collection[tuple[str, str]]) -> None:
    """A number that serves as a key is no measure, unless the user has `chosen` its role."""
    for built in tables.values():
        table = built.table
        for side, fields in (
            (built, table.primary_key),
            *((built, key.fields) for key in table.foreign_keys),
            *((tables[key.target], key.target_fields) for key in table.foreign_keys),
        ):
            for name in fields:
                found = side.table.column(name)
                counts = found.role == "measure" and found.type == "integer"
                if counts and (side.table.name, name) not in chosen:
                    side.change_column(name, role="identifier" if len(fields) == 1 else "category")


def _clash(tables: Tables) -> list[tuple[Built, Column]] | None:
    """Two joined columns that do not compare. The first is the one to change."""
    for built in tables.values():
        for key in built.table.foreign_keys:
            target = tables[key.target]
            for own, other in zip(key.fields, key.target_fields, strict=True):
                sides = [(built, built.table.column(own)), (target, target.table.column(other))]
                if not _comparable(sides[0][1], sides[1][1]):
                    return sorted(sides, key=lambda side: side[1].type == "string")
    return None


def _comparable(a: Column, b: Column) -> bool:
    return a.type == b.type or (a.numeric and b.numeric) or (a.temporal and b.temporal)


def _as_text(about: Column, value: exp.Expr) -> exp.Expr:
    text = sql("CAST($value AS TEXT)", value=value)
    return sql(r"regexp_replace($text, '\.0+$', '')", text=text) if about.type == "number" else text


def _present(fields: Sequence[str]) -> exp.Expr:
    return exp.and_(*(sql("$field IS NOT NULL", field=column(name)) for name in fields))
