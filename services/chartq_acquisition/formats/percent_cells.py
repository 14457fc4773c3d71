"""Find the cells that a workbook shows as percentages. Calamine gives only 0.12 for 12%."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

Cells = dict[int, set[int]]
"""The rows for each column, both from 0."""

_BUILT_IN = {"9", "10"}
# In a format, a quoted or escaped % is only a letter, and does not scale the number.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,9})")


def percent_cells(path: Path) -> dict[str, Cells] | None:
    """By sheet. None for xls and xlsb files, whose formats are not in XML."""
    with path.open("rb") as file:
        if file.read(2) != b"PK" or not is_zipfile(file):
            return None
    with ZipFile(path) as book:
        try:
            return _in_ods(book) if "content.xml" in book.namelist() else _in_xlsx(book)
        except (KeyError, ValueError, expat.ExpatError):
            return None


def _in_xlsx(book: ZipFile) -> dict[str, Cells]:
    sheets = [a for tag, a in _elements(book, "xl/workbook.xml") if tag == "sheet"]
    styles = _percent_styles(book) if "xl/styles.xml" in book.namelist() else set()
    if not styles:
        return {}
    parts = {
        a["Id"]: posixpath.normpath(posixpath.join("/xl", a["Target"]))[1:]
        for tag, a in _elements(book, "xl/_rels/workbook.xml.rels")
        if tag == "Relationship"
    }
    return {sheet["name"]: _styled(book, parts[sheet["id"]], styles) for sheet in sheets}


def _percent_styles(book: ZipFile) -> set[str]:
    formats, styles, section = set(_BUILT_IN), [], ""
    for tag, attributes in _elements(book, "xl/styles.xml"):
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            if "%" in _LITERAL.sub("", attributes["formatCode"]):
                formats.add(attributes["numFmtId"])
        elif (section, tag) == ("cellXfs", "xf"):
            styles.append(attributes.get("numFmtId"))
    return {str(style) for style, number in enumerate(styles) if number in formats}


def _styled(book: ZipFile, part: str, styles: set[str]) -> Cells:
    cells: Cells = defaultdict(set)
    row = column = -1
    for tag, attributes in _elements(book, part):
        if tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
        elif tag == "c":
            column += 1
            if address := _ADDRESS.fullmatch(attributes.get("r", "")):
                letters = enumerate(reversed(address[1]))
                column = sum((ord(letter) - 64) * 26**power for power, letter in letters) - 1
                row = int(address[2]) - 1
            if attributes.get("s", "0") in styles:
                cells[column].add(row)
    return cells


def _in_ods(book: ZipFile) -> dict[str, Cells]:
    sheets: dict[str, Cells] = {}
    cells: Cells = defaultdict(set)
    rows = columns = range(0)
    for tag, attributes in _elements(book, "content.xml"):
        if tag == "table":
            cells, rows = sheets.setdefault(attributes.get("name", ""), defaultdict(set)), range(0)
        elif tag == "table-row":
            rows, columns = _following(rows, attributes.get("number-rows-repeated")), range(0)
        elif tag in ("table-cell", "covered-table-cell"):
            columns = _following(columns, attributes.get("number-columns-repeated"))
            if attributes.get("value-type") == "percentage" and "value" in attributes:
                for column in columns:
                    cells[column].update(rows)
    return sheets


def _following(before: range, repeats: str | None) -> range:
    return range(before.stop, before.stop + int(repeats or 1))


def _elements(book: ZipFile, part: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each tag with its attributes, without their prefixes. The part is never held whole."""
    found: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: found.append((tag, attributes))
    with book.open(part) as file:
        for block in chain(iter(lambda: file.read(2**16), b""), [b""]):
            parser.Parse(block, not block)
            for tag, attributes in found:
                plain = {key.rpartition(":")[2]: value for key, value in attributes.items()}
                yield tag.rpartition(":")[2], plain
            found.clear()
