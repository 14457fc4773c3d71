"""Excel and OpenDocument workbooks. Each sheet is a table."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import python_calamine as calamine

from chartq_acquisition.drafts import Draft, Entry, Found, cell
from chartq_acquisition.formats.percent_cells import Cells, percent_cells
from chartq_acquisition.grids.body import grid_draft
from chartq_acquisition.grids.cells import look
from chartq_acquisition.grids.header import HEAD_ROWS, find_header
from chartq_acquisition.grids.staging import stage_rows
from chartq_acquisition.workbench import Workbench, array
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid, listing
from chartq_core.sql.trees import sql

_Range = tuple[tuple[int, int], tuple[int, int]]
_YEARS = frozenset(range(1800, 2200))
"""One may head a column of percentages."""


def workbook_tables(bench: Workbench, entry: Entry) -> list[Found]:
    with _explained(), entry.path.open("rb") as file:
        book = calamine.CalamineWorkbook.from_filelike(file)
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    bench.limit_tables(len(sheets))
    percents = percent_cells(entry.path)
    found = [Found(s.name, entry.name, partial(_draft, bench, book, percents, s)) for s in sheets]
    # "Sheet1" says less than the file's name.
    if found and found[0].name.rstrip(" 1").lower() in ("sheet", "tabelle", "feuil", "hoja"):
        with _explained():
            others = (book.get_sheet_by_name(s.name, load_merged_cells=False) for s in sheets[1:])
            if not any(sheet.start for sheet in others):
                return [replace(found[0], name=entry.stem)]
    return found


def _draft(
    bench: Workbench,
    book: calamine.CalamineWorkbook,
    percents: dict[str, Cells] | None,
    about: calamine.SheetMetadata,
    options: ReadOptions,
) -> Draft | None:
    with _explained():
        try:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            merged = [(a, b) for a, b in sheet.merged_cell_ranges if b[0] > a[0]]
        except calamine.MergedCellsNotSupported:  # In OpenDocument files.
            sheet, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), []
        if sheet.start is None:
            return None
        bench.limit_columns(sheet.width)
        fractional: set[int] = set()
        shown = _percent_columns(sheet, (percents or {}).get(about.name, {}))
        values: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        rows = (
            _texts(row, fractional, [place for place in shown if number in shown[place]])
            for number, row in enumerate(values)
        )
        head = list(islice(rows, max(sheet.start[0], options.header_row or 0) + HEAD_ROWS))
        header = find_header(head, options.header_row)
        if header is None:
            return None
        merged = [(a, b) for a, b in merged if a[0] >= header.rows]
        body = _unmerged(chain(head[header.rows :], rows), header.rows, sheet.start[1], merged)
        staged = stage_rows(bench, body, len(header.names))
    if merged:
        header.notes.append("A label merged over several rows was repeated in each of them.")
    if about.visible != calamine.SheetVisibleEnum.Visible:
        header.notes.append("This sheet is hidden in its workbook.")
    if percents is None and fractional:
        header.notes.append(
            "This kind of workbook's formats are not read, so a cell shown as 12% is 0.12. "
            "Saved as xlsx or CSV, it is 12."
        )
    draft = grid_draft(bench, header, staged, options, "other")
    cells = {cell(place) for place in fractional}
    draft.calculated = {place for place, value in enumerate(draft.values) if value in cells}
    if empty := _empty_columns(bench, draft):
        draft.notes.append(
            f"There are no values in {listing(empty)}. If there are formulas, their results were "
            "not stored: open the workbook in a spreadsheet program and save it."
        )
    return draft


def _empty_columns(bench: Workbench, draft: Draft) -> list[str]:
    counts = array([sql("count($value)", value=value) for value in draft.values])
    ((found,),) = bench.rows(sql("SELECT $counts FROM $s", counts=counts, s=draft.source))
    return [name for name, n in zip(draft.names, found, strict=True) if draft.rows and not n]


def _percent_columns(sheet: calamine.CalamineSheet, percents: Cells) -> Cells:
    """By place in a row. Where only some numbers have the format, all keep their stored scale."""
    left = sheet.start[1] if sheet.start else 0
    places = {c - left: rows for c, rows in percents.items() if 0 <= c - left < sheet.width}
    for number, row in enumerate(sheet.iter_rows() if places else ()):
        for place in [place for place in places if place < len(row)]:
            value = row[place]
            bare = isinstance(value, int | float) and number not in places[place]
            if bare and value and value not in _YEARS:
                del places[place]
    return places


def _texts(row: Sequence[object], fractional: set[int], percents: list[int]) -> list[str]:
    """Also collects the places at which there are numbers with decimals."""
    fractional.update(place for place, v in enumerate(row) if isinstance(v, float) and v % 1)
    texts = [_text(value) for value in row]
    for place in percents:
        value = row[place] if place < len(row) else None
        if isinstance(value, int | float) and not isinstance(value, bool):
            texts[place] = f"{_text(value * 100)}%"
    return texts


def _text(value: object) -> str:
    """A cell as it would be typed. Excel shows 15 digits, and the rest is arithmetic noise."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 2**63 else f"{value:.15g}"
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, calamine.CellError) else str(value)


def _unmerged(
    rows: Iterable[list[str]], top: int, left: int, merged: Sequence[_Range]
) -> Iterator[list[str]]:
    """A merged label belongs to each of its rows. A merged amount must be counted only once."""
    ends = {(a[0], a[1] - left): b[0] for a, b in merged}
    carried: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows, top):
        for place in range(len(row)) if ends else ():
            if (number, place) in ends and (place == 0 or look(row[place]) != "number"):
                carried[place] = ends[number, place], row[place]
            elif place in carried and number <= carried[place][0]:
                row[place] = carried[place][1]
        yield row


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise Invalid("encrypted_file", "It has a password. Save a copy without one.") from error
    except calamine.CalamineError as error:
        cause = str(error).rstrip(".")
        raise Invalid("damaged_file", f"It cannot be read as a workbook: {cause}.") from error
    except BaseException as error:
        # A panic in the Rust library is not an Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise Invalid("damaged_file", "It cannot be read as a workbook.") from error
