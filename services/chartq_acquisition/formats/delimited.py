"""CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

import duckdb

from chartq_acquisition.drafts import Draft, Entry, Found, Origin
from chartq_acquisition.formats.separators import find_separator, split, split_unescaped
from chartq_acquisition.formats.text import open_text
from chartq_acquisition.grids.body import grid_draft
from chartq_acquisition.grids.header import HEAD_ROWS, find_header
from chartq_acquisition.grids.staging import LONGEST_ROW, Staged, stage, stage_rows
from chartq_acquisition.workbench import Workbench
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid, TooLarge

_HEAD_CHARACTERS = 4 * LONGEST_ROW
_TAIL_BYTES = 2**23
_ORIGINS: dict[str, Origin] = {",": "commas", ";": "semicolons"}


def delimited_tables(bench: Workbench, entry: Entry) -> list[Found]:
    return [Found(entry.stem, entry.name, partial(_draft, bench, entry))]


def _draft(bench: Workbench, entry: Entry, options: ReadOptions) -> Draft | None:
    notes: list[str] = []
    body = bench.new_file()
    with bench.part(0, 0.15), open_text(entry.path, options.encoding, notes) as file:
        lines = list(_head(file, HEAD_ROWS + (options.header_row or 0)))
        if lines and (hint := re.fullmatch(r'"?sep=([^"])"?\s*', lines[0])):
            lines[0] = "\n"
            options = options.model_copy(update={"delimiter": options.delimiter or hint[1]})
        separator = options.delimiter or find_separator(lines, entry.suffix in (".txt", ".dat"))
        reader = split(lines, separator)
        records = [(row, reader.line_num) for row in reader]
        header = find_header([row for row, _ in records], options.header_row)
        if header is None:
            return None
        bench.limit_columns(len(header.names) - (not header.names[-1]))
        rest = lines[records[header.rows - 1][1] if header.rows else 0 :]
        size = entry.path.stat().st_size
        with body.open("w", encoding="utf-8", newline="") as target:
            for text in chain(rest, iter(partial(file.read, 2**22), "")):
                target.write(text)
                bench.advance(file.buffer.tell() / size)
    _mark_blank_lines(body, separator)
    # DuckDB sees an opening quote after one space at most.
    aligned = separator == " " or any(f"{separator}  " in line and '"' in line for line in rest)
    with bench.part(0.15, 0.9):
        staged = _stage(bench, body, len(header.names), separator, aligned)
    body.unlink()
    header.notes[:0] = notes
    with bench.part(0.9, 1):
        return grid_draft(bench, header, staged, options, _ORIGINS.get(separator, "other"))


def _head(file: TextIO, count: int) -> Iterator[str]:
    """The first lines, of which empty ones do not count."""
    size = 0
    while count and size < _HEAD_CHARACTERS and (line := file.readline(LONGEST_ROW + 1)):
        if len(line) > LONGEST_ROW:
            raise TooLarge("row_too_long", f"A row is longer than {LONGEST_ROW:,} bytes.")
        if len(re.findall(r"[\x00-\x08\x0e-\x19]", line[:200].rstrip("\0\n"))) > 8:
            raise Invalid("unsupported_format", "It holds binary data, not rows of text.")
        yield line if size else line.removeprefix("\ufeff")
        count -= bool(line.strip(" \t\n,;"))
        size += len(line)


def _mark_blank_lines(body: Path, separator: str) -> None:
    """DuckDB skips blank lines, but near the end they set off footnotes or a second table."""
    mark = separator.encode()
    edges = (mark, b"\n", b" ")
    with body.open("r+b") as file:
        start = file.seek(max(0, body.stat().st_size - _TAIL_BYTES))
        tail = file.read().rstrip(b"\n\x1a") + b"\n"
        parts = tail.split(b'"') if b"\n\n" in tail else [tail]
        # Counted from the end, every other part is outside quotes. A stray quote upsets the count,
        # so the part must also begin and end at the edges of cells.
        last = len(parts) - 1
        for index in range(last, -1, -2):
            part = parts[index]
            if (
                b"\n\n" in part
                and part.endswith(edges)
                and (index in (0, last) or part.startswith(edges))
            ):
                parts[index] = (b"\n" + mark).join(re.split(rb"\n(?=\n)", part))
        file.seek(start)
        file.write(b'"'.join(parts))
        file.truncate()


def _stage(bench: Workbench, body: Path, width: int, separator: str, aligned: bool) -> Staged:
    """The fastest way that accepts the file. None of them drops or merges a row."""
    for parallel in () if aligned else (True, False):
        try:
            return stage(bench, body, width, separator, parallel)
        except duckdb.Error as error:
            if "parallel scanner" not in str(error):
                break
    for escape in ('""', '\\"'):
        with body.open(encoding="utf-8", newline="\n") as file:
            lines = (line.replace(escape, '""') for line in file)
            try:
                return stage_rows(bench, split(lines, separator, strict=True), width)
            except csv.Error:
                continue
    with body.open(encoding="utf-8", newline="\n") as file:
        return stage_rows(bench, split_unescaped(file, separator), width)
