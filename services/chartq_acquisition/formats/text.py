"""Bytes into text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from chartq_acquisition.drafts import option
from chartq_core.errors import Invalid

_USUAL = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030"]
_RARER = ["cp932", "cp949", "cp1251", "mac_roman"]
"""Not cp1250: many a cp1252 file of names from several countries would pass for it."""
_ALPHABET = 8
"""With fewer distinct high bytes than this, `Café` passes for Cyrillic."""
_BLOCK = 2**16


@contextmanager
def open_text(path: Path, encoding: str | None, notes: list[str]) -> Iterator[TextIO]:
    """Every kind of line end reads as a line feed."""
    chosen = encoding or _encoding(path)
    advice = f"name its encoding, for example with {option('encoding', 'cp1250')}."
    if not encoding and not chosen.lower().startswith("utf"):
        notes.append(f"The text was read as {chosen}. If letters look wrong, {advice}")
    try:
        with path.open(encoding=chosen) as file:
            yield file
    except UnicodeError as error:
        raise Invalid(
            "wrong_encoding", f"It is not {chosen} text throughout. Save it as UTF-8, or {advice}"
        ) from error


def _encoding(path: Path) -> str:
    # Only bytes outside ASCII tell encodings apart, and the first may come late.
    with path.open("rb") as file:
        blocks = iter(partial(file.read, _BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        sample += file.read(_BLOCK)
    if b"\0" not in sample:
        sample = b"".join(line for line in sample.splitlines(True) if not line.isascii())
    if not sample:
        return "utf-8"
    import chardet  # It takes 0.15 s to start, which a file of plain ASCII is spared.

    rich = sum(byte > 127 for byte in set(sample)) >= _ALPHABET
    found = chardet.detect(sample, include_encodings=_USUAL + _RARER * rich)["encoding"]
    return found or "utf-8"
