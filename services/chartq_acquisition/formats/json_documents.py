"""JSON and JSON Lines: find the records, in whichever usual shape they come."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from chartq_acquisition.drafts import Draft, Entry, Found, distinct_names
from chartq_acquisition.formats.json_records import records_draft
from chartq_acquisition.formats.text import open_text
from chartq_acquisition.grids.body import grid_draft
from chartq_acquisition.grids.header import HEAD_ROWS, find_header
from chartq_acquisition.grids.staging import stage_rows
from chartq_acquisition.workbench import Workbench
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid, TooLarge, listing

_LARGEST_DOCUMENT = 128 * 2**20
"""Records stream, but any other shape is parsed whole, at several times its size in memory."""
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEP = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))
_WRAPPERS = {"data", "items", "records", "results", "rows", "value", "values", "features"}


def json_tables(bench: Workbench, entry: Entry, options: ReadOptions) -> list[Found]:
    notes: list[str] = []
    path, start, documents = _checked_copy(bench, entry, options.encoding, notes)
    if not start:
        return []
    if re.match(r"\[\s*\{", start) and documents == 1:
        return [Found(entry.stem, entry.name, partial(records_draft, bench, path, "array", notes))]
    if start[0] == "{" and (documents > 1 or entry.suffix in (".jsonl", ".ndjson")):
        draft = partial(records_draft, bench, path, "unstructured", notes)
        return [Found(entry.stem, entry.name, draft)]
    others: list[str] = []
    tables = list(_tables(_parse(path, documents), "", others))
    bench.limit_tables(len(tables))
    if others:
        notes.append(f"Skipped what lies beside the records: {listing(others)}.")
    return [
        Found(
            entry.stem if not name or (len(tables) == 1 and name in _WRAPPERS) else name,
            entry.name,
            partial(rows_draft, bench, rows, notes),
        )
        for name, rows in tables
    ]


def read_document(bench: Workbench, entry: Entry) -> Any:
    path, _, documents = _checked_copy(bench, entry, None, [])
    return _parse(path, min(documents, 1))


def rows_draft(
    bench: Workbench, rows: list[Any], notes: list[str], options: ReadOptions
) -> Draft | None:
    """Parsed rows: lists under a header, objects, or bare values."""
    if all(isinstance(row, list) for row in rows):
        cells = [[_text(value) for value in row] for row in rows]
        header = find_header(cells[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
        if header is None:
            return None
        bench.limit_columns(len(header.names))
        header.notes += notes
        staged = stage_rows(bench, cells[header.rows :], len(header.names))
        return grid_draft(bench, header, staged, options, "program")
    path = bench.new_file()
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for row in rows:
            record = row if isinstance(row, dict | None) else {"value": row}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return records_draft(bench, path, "newline_delimited", notes, options)


def _checked_copy(
    bench: Workbench, entry: Entry, encoding: str | None, notes: list[str]
) -> tuple[Path, str, int]:
    """A UTF-8 copy, its start and how many documents it holds. Deep nesting crashes parsers."""
    path, start, limit = bench.new_file(), "", bench.settings.max_json_depth
    depth = documents = inside = 0
    with open_text(entry.path, encoding, notes) as file, path.open("wb") as copy:
        while text := file.read(2**22):
            while text.endswith("\\") and (more := file.read(1)):
                text += more
            if not start:
                text = text.lstrip("\ufeff \t\n")
                start = text[:4096]
            copy.write(data := text.encode())
            pieces = data.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')
            brackets = b"".join(pieces[inside::2]).translate(None, _NOT_BRACKETS)
            inside = (inside + len(pieces) - 1) % 2
            depths = list(accumulate(map(_STEP.__getitem__, brackets), initial=depth))
            depth, documents = depths[-1], documents + depths[1:].count(0)
            if max(depths) > limit:
                raise TooLarge(
                    "json_too_deep",
                    f"It is nested more than {limit} deep. Flatten it, or raise "
                    "CHARTQ_MAX_JSON_DEPTH.",
                )
            bench.advance(0)
    return path, start, documents


def _parse(path: Path, documents: int) -> Any:
    if path.stat().st_size > _LARGEST_DOCUMENT:
        raise TooLarge(
            "json_too_large",
            f"Above {_LARGEST_DOCUMENT:,} bytes, JSON must be an array of objects or JSON Lines.",
        )
    text = path.read_text(encoding="utf-8")
    try:
        if documents > 1:
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        return json.loads(text, strict=False)
    except ValueError as error:
        raise Invalid("invalid_json", f"It is not valid JSON: {error}.") from error


def _tables(value: Any, name: str, others: list[str]) -> Iterator[tuple[str, list[Any]]]:
    if not name and isinstance(value, list):
        yield name, value
    elif rows := _rows(value, top=not name):
        yield name, rows
    elif isinstance(value, dict) and _holds_records(value):
        for key, inner in value.items():
            yield from _tables(inner, f"{name}.{key}" if name else key or "data", others)
    elif name:
        others.append(name)
    elif isinstance(value, dict):
        yield name, [value]


def _rows(value: Any, top: bool) -> list[Any] | None:
    """Records, columns of equal length, the shapes that pandas writes, or records by key."""
    if isinstance(value, list):
        return value if value and isinstance(value[0], dict | list) else None
    if not isinstance(value, dict) or not value:
        return None
    members, names = list(value.values()), value.get("columns")
    data = value.get("data", value.get("rows"))
    if (
        isinstance(names, list)
        and isinstance(data, list)
        and all(isinstance(r, list) for r in data)
    ):
        names = [name.get("name") if isinstance(name, dict) else name for name in names]
        return [names, *data]
    if isinstance(value.get("schema"), dict) and "fields" in value["schema"]:
        return data if isinstance(data, list) else None
    if _holds_records(value):
        return None
    if all(isinstance(m, list) for m in members) and len({len(m) for m in members}) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    if top and all(isinstance(member, dict) for member in members):
        keys = list(dict.fromkeys(key for member in members for key in member))
        if keys[:1] == ["0"] and all(key.isdigit() for key in keys):
            return [{name: cells.get(key) for name, cells in value.items()} for key in keys]
        label = distinct_names([*keys, "key"])[-1]
        return [{label: key, **record} for key, record in value.items()]
    return None


def _holds_records(value: dict[str, Any]) -> bool:
    return any(
        _holds_records(member)
        if isinstance(member, dict)
        else isinstance(member, list) and bool(member) and isinstance(member[0], dict | list)
        for member in value.values()
    )


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
