"""Split lines of text into cells, whatever separates and quotes them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from chartq_acquisition.grids.cells import look
from chartq_acquisition.grids.staging import LONGEST_ROW
from chartq_core.errors import Invalid, quoted

if TYPE_CHECKING:
    from _csv import Reader

NO_SEPARATOR = "\x1f"
_CANDIDATES = "\t;|,"
"""In a tie, the first wins: commas are the likeliest to be part of values."""

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))


def find_separator(lines: list[str], plain_text: bool) -> str:
    """The separator that splits the longest run of lines, then the most lines alike."""
    lines = [line for line in lines if line.strip()]
    scores = {mark: _score(lines, mark) for mark in _CANDIDATES}
    best = max(scores, key=scores.__getitem__)
    if best == "," and _is_one_column(lines):
        return NO_SEPARATOR
    if scores[best][0]:
        return best
    rows = list(split([line.strip() for line in lines], " "))
    aligned = len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    if plain_text and aligned and any(look(text) == "number" for text in rows[-1]):
        return " "
    return NO_SEPARATOR


def split(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def split_unescaped(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """For a file whose quotes were not escaped: a cell that is not wholly quoted is as written."""
    mark = re.escape(separator)
    pattern = re.compile(
        rf'(?:^|(?<={mark}))(?: *"((?:[^"]|"")*)" *(?={mark}|$)|([^{mark}]*))(?:{mark}|$)'
    )
    for line in lines:
        cells = pattern.findall(line.rstrip("\n"))
        if not line.rstrip("\n").endswith(separator) and len(cells) > 1 and cells[-1] == ("", ""):
            cells.pop()
        if any(bare.lstrip().startswith('"') and bare.count('"') % 2 for _, bare in cells):
            raise Invalid(
                "unclosed_quote",
                f"A quote is opened and not closed in the row {quoted(line.strip())}. Close it, "
                'and write a quote inside a value as two ("").',
            )
        yield [inner.replace('""', '"') or bare for inner, bare in cells]


def _score(lines: list[str], separator: str) -> tuple[int, int, int]:
    rows = list(split(lines, separator))
    widths = [len(row) for row in rows]
    runs = [len(list(run)) for many, run in groupby(widths, lambda width: width > 1) if many]
    alike = max(Counter(width for width in widths if width > 1).values(), default=0)
    # A wrong separator cuts through quoted cells, and leaves their quotes behind.
    strays = sum(text.count('"') % 2 for row in rows for text in row)
    return max(runs, default=0), alike, -strays


def _is_one_column(lines: list[str]) -> bool:
    """One name above values such as `1,5` or `Smith, Ann`."""
    if len(lines) < 2 or "," in lines[0]:
        return False
    values = [line.strip() for line in lines[1:]]
    return all(look(text) in ("number", "empty") for text in values) or all(
        "," not in text.replace(", ", "") and not re.search(r", \d", text) for text in values
    )
