"""A stream of JSON objects, with a column for each field at any depth."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlglot import exp

from chartq_acquisition.drafts import Draft, cell, column_names
from chartq_acquisition.workbench import Workbench, array, parquet
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid, listing
from chartq_core.sql.trees import named, sql


def records_draft(
    bench: Workbench, path: Path, layout: str, notes: list[str], _options: ReadOptions
) -> Draft | None:
    records = sql(
        "(SELECT * FROM read_json_objects($path, format = $layout, compression = 'uncompressed', "
        "hive_partitioning = false) WHERE json_type(json) <> 'NULL')",
        path=str(path),
        layout=layout,
    )
    with bench.part(0, 0.4):
        query = (
            "SELECT json_group_structure(json), count(*), min(json_type(json) = 'OBJECT') FROM $r"
        )
        ((structure, rows, objects),) = bench.rows(sql(query, r=records))
        if rows and not objects:
            raise Invalid(
                "invalid_json", "It mixes objects with other values. Records are objects."
            )
        fields = list(_fields(json.loads(structure), ())) if rows else []
        if not fields or not fields[0][0]:
            return None
        bench.limit_columns(len(fields))
        fields = _in_written_order(bench, records, fields)
    notes = list(notes)
    names = column_names([".".join(keys) for keys, _ in fields], notes)
    if nested := [name for name, (_, listed) in zip(names, fields, strict=True) if listed]:
        notes.append(f"Nested values are kept as JSON text in {listing(nested)}.")
    pointers = [
        "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        for keys, _ in fields
    ]
    # sqlglot would rewrite the pointers as paths.
    extract = exp.Anonymous(this="json_extract_string", expressions=[sql("json"), array(pointers)])
    places = range(len(names))
    query_rows = sql(
        "SELECT $cells FROM (SELECT $extract AS texts FROM $records)",
        cells=[
            named(sql("nullif(nfc_normalize(list_extract(texts, $n)), '')", n=p + 1), cell(p).name)
            for p in places
        ],
        extract=extract,
        records=records,
    )
    staged, row_bytes = bench.new_file(".parquet"), path.stat().st_size // rows + 16 * len(names)
    with bench.part(0.4, 1):
        bench.write(query_rows, staged, row_bytes)
    return Draft(names, parquet(staged), [cell(p) for p in places], rows, row_bytes, notes=notes)


_Field = tuple[tuple[str, ...], bool]


def _fields(structure: Any, keys: tuple[str, ...]) -> Iterator[_Field]:
    """The keys that lead to each value, and whether it is a list."""
    if isinstance(structure, dict) and structure:
        for key, inner in structure.items():
            yield from _fields(inner, (*keys, key))
    else:
        yield keys, isinstance(structure, list)


def _in_written_order(bench: Workbench, records: exp.Expr, fields: list[_Field]) -> list[_Field]:
    """Threads merge their keys in any order, so the first records decide, then the alphabet."""
    first = "SELECT json_group_structure(json) FROM (SELECT json FROM $records LIMIT 2000)"
    ((structure,),) = bench.rows(sql(first, records=records))
    order = {keys: place for place, (keys, _) in enumerate(_fields(json.loads(structure), ()))}
    return sorted(fields, key=lambda field: (order.get(field[0], len(order)), field[0]))
