"""List the tables that an upload's files hold, without reading their rows."""

import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import PurePosixPath

from chartq_acquisition.archives import unpack
from chartq_acquisition.drafts import Entry, Found, distinct_names
from chartq_acquisition.failures import blaming
from chartq_acquisition.formats.delimited import delimited_tables
from chartq_acquisition.formats.parquet_files import parquet_tables
from chartq_acquisition.sources import DESCRIPTOR, JOURNALS, printable
from chartq_acquisition.workbench import Workbench
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid, listing, quoted

_FORMATS = (
    "chartq reads CSV, TSV, Excel, ODS, JSON, JSON Lines, Parquet, SQLite and DuckDB files, "
    "and gzip or zip files of them."
)
_FOREIGN = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"BZh9",
    b"\xfd7zXZ",
    b"7z\xbc\xaf",
    b"Rar!",
)
_MARKUP = (b"<!doctype", b"<html", b"<?xml", b"<table", b"{\\rtf")
_BINARY = {
    ".parquet",
    ".pq",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".ods",
    ".zip",
    ".sqlite",
    ".duckdb",
    ".db",
}


@dataclass
class Contents:
    tables: list[Found] = field(default_factory=list)
    groups: list[dict[str, str]] = field(default_factory=list)
    """For each table: the package's names for the tables that its keys may mention."""
    notes: list[str] = field(default_factory=list)
    title: str | None = None


def discover(bench: Workbench, files: Sequence[Entry], options: ReadOptions) -> Contents:
    contents = Contents()
    bench.unpacked(sum(file.path.stat().st_size for file in files))
    entries = _with_journals([e for file in files for e in unpack(bench, file, contents.notes)])
    read = cache(partial(_tables, bench, options, contents.notes))
    groups: list[list[Found]] = []
    for descriptor in [e for e in entries if posixpath.basename(e.name) == DESCRIPTOR]:
        from chartq_acquisition.formats.data_packages import DataPackage

        package = DataPackage(bench, descriptor, entries)
        with blaming(bench, quoted(descriptor.name)):
            groups.append(package.tables(read, contents.notes))
        contents.title = contents.title or package.title
        folder = posixpath.join(posixpath.dirname(descriptor.name), "")
        entries = [entry for entry in entries if entry not in package.claimed]
        unlisted = [e for e in entries if not e.chosen and e.name.startswith(folder)]
        if unlisted and sum(posixpath.basename(e.name) == DESCRIPTOR for e in entries) == 0:
            skipped = listing(entry.name for entry in unlisted)
            contents.notes.append(f"Skipped {skipped}, which {DESCRIPTOR} does not list.")
            entries = [entry for entry in entries if entry not in unlisted]
    for entry in entries:
        with blaming(bench, quoted(entry.name)):
            groups.append(read(entry))
        bench.limit_tables(sum(map(len, groups)))
    bench.limit_tables(sum(map(len, groups)))
    names = iter(_names([table for group in groups for table in group]))
    for group in groups:
        renamed = [replace(table, name=next(names)) for table in group]
        known = {old.name.casefold(): new.name for old, new in zip(group, renamed, strict=True)}
        contents.tables += renamed
        contents.groups += [known] * len(group)
    return contents


def _tables(bench: Workbench, options: ReadOptions, notes: list[str], entry: Entry) -> list[Found]:
    """A file's first bytes say more than its name. Rarer readers are imported when needed."""
    with entry.path.open("rb") as file:
        start = file.read(512)
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if start.startswith(b"PAR1") and (entry.suffix != ".csv" or b"\0" in start):
        return parquet_tables(bench, entry)
    if start.startswith(b"SQLite format 3\0"):
        from chartq_acquisition.formats.sqlite_files import sqlite_tables

        return sqlite_tables(bench, entry, notes)
    if start[8:12] == b"DUCK" and b"\0" in start:
        from chartq_acquisition.formats.duckdb_files import duckdb_tables

        return duckdb_tables(bench, entry, notes)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from chartq_acquisition.formats.workbooks import workbook_tables

        return workbook_tables(bench, entry)
    if start.startswith(_FOREIGN) or text.startswith(_MARKUP) or start[257:262] == b"ustar":
        raise Invalid("unsupported_format", f"This kind of file is not supported. {_FORMATS}")
    if entry.suffix in _BINARY and start:
        raise Invalid("damaged_file", f"It is named {entry.suffix}, but is not such a file.")
    if entry.suffix.endswith(("json", "jsonl")) or re.match(rb'(\[\s*)?\{\s*"|\[\s*\[', text):
        from chartq_acquisition.formats.json_documents import json_tables

        return json_tables(bench, entry, options)
    return delimited_tables(bench, entry)


def _with_journals(entries: list[Entry]) -> list[Entry]:
    """Put each journal where its database will look for it."""
    by_name = {entry.name: entry for entry in entries}
    kept = []
    for entry in entries:
        if entry.name.endswith(JOURNALS) and (database := by_name.get(entry.name[:-4])):
            shutil.copyfile(entry.path, f"{database.path}{entry.name[-4:]}")
        elif not entry.name.endswith((*JOURNALS, "-shm")):
            kept.append(entry)
    return kept


def _names(tables: list[Found]) -> list[str]:
    """Tables of one name are told apart by their file or folder, then by a number."""
    counts = Counter(table.name.strip().casefold() for table in tables)
    names = []
    for table in tables:
        name, path = printable(table.name).strip() or "data", PurePosixPath(table.file)
        origin = path.parent.name if path.stem == table.name else path.stem
        names.append(f"{origin}_{name}" if counts[name.casefold()] > 1 and origin else name)
    return distinct_names(names)
