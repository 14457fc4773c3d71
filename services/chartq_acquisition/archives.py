"""Unpack gzip and zip files. A member's name is only ever a label, never a path."""

import errno
import gzip
import posixpath
import zipfile
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from chartq_acquisition.drafts import Entry
from chartq_acquisition.failures import blaming
from chartq_acquisition.sources import JOURNALS, is_data, is_hidden, listed_path, printable
from chartq_acquisition.workbench import Workbench
from chartq_core.errors import Invalid, TooLarge, listing, quoted

_DEEPEST = 3
_MOST_MEMBERS = 10_000
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


def unpack(bench: Workbench, entry: Entry, notes: list[str], depth: int = 0) -> Iterator[Entry]:
    """The files inside, or the file itself if it is no archive."""
    with blaming(bench, quoted(entry.name)):
        members = _members(bench, entry, notes, depth)
    if members is None:
        yield entry
    for member in members or ():
        yield from unpack(bench, member, notes, depth + 1)


def _members(bench: Workbench, entry: Entry, notes: list[str], depth: int) -> list[Entry] | None:
    with entry.path.open("rb") as file:
        magic = file.read(4)
    if not magic.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")):
        return None
    if depth > _DEEPEST:
        raise TooLarge("archive_too_deep", f"It lies in more than {_DEEPEST} archives. Unpack it.")
    bench.unpacked(-entry.path.stat().st_size)
    if magic.startswith(b"\x1f\x8b"):
        name = entry.name[:-3] if entry.suffix == ".gz" else entry.name
        with gzip.open(entry.path) as stream:
            return [Entry(name, _copy(bench, stream), entry.chosen)]
    with zipfile.ZipFile(entry.path) as archive:
        files = [info for info in archive.infolist() if not info.is_dir()]
        if len(files) > _MOST_MEMBERS:
            raise TooLarge("too_many_files", f"It holds more than {_MOST_MEMBERS:,} files.")
        if any(info.flag_bits & 1 for info in files):
            raise Invalid("encrypted_file", "It has a password. Send it without one.")
        # zipfile stops at a member's stated size, so the sum is a true bound.
        bench.limit_bytes(sum(info.file_size for info in files))
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            bench.unpacked(sum(info.file_size for info in files))
            return None
        members, skipped = [], []
        for info in files:
            name = printable(listed_path(info.filename))
            if is_hidden(name):
                continue
            if info.external_attr >> 28 == 0xA or not (is_data(name) or name.endswith(JOURNALS)):
                skipped.append(name)
                continue
            try:
                with archive.open(info) as member:
                    path = _copy(bench, member)
            except (OSError, ValueError) as error:
                if getattr(error, "errno", None) not in (None, errno.EINVAL):
                    raise
                raise zipfile.BadZipFile(f"{name} is damaged") from error
            folder = entry.name.removesuffix(posixpath.splitext(entry.name)[1])
            members.append(Entry(posixpath.join(folder, name), path, chosen=False))
    if skipped:
        notes.append(f"{quoted(entry.name)}: skipped {listing(skipped)}, which are not data files.")
    return members


def _copy(bench: Workbench, stream: IO[bytes] | BufferedIOBase) -> Path:
    path = bench.new_file()
    with path.open("wb") as file:
        while block := stream.read(2**20):
            bench.unpacked(len(block))
            bench.advance(0)
            file.write(block)
    return path
