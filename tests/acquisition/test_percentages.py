"""A percentage is the same number whichever way its table is saved."""

import io
import zipfile

import openpyxl

ROWS = [("a", 12.0, 0.5, 3), ("b", 7.125, 0.25, 4), ("c", 100.0, 0.75, 5)]
NAMES = ["item", "rate", "weight", "points"]


def test_in_text(read):
    lines = [",".join(NAMES), *(f"{a},{b}%,{c},{d}%" for a, b, c, d in ROWS)]
    assert read("\n".join(lines)).rows == ROWS


def test_in_excel(read):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["other"])
    book.active.append([0.5])
    sheet = book.create_sheet("rates")
    for row, values in enumerate([NAMES, *((a, b / 100, c, d) for a, b, c, d in ROWS)], 3):
        formats = ("General", "0%" if row % 2 else "0.0 %", "0.00", '0"%"')
        for column, (value, shown) in enumerate(zip(values, formats, strict=True), 26):
            sheet.cell(row, column, value).number_format = shown
    book.save(data)
    loaded = read({"t.xlsx": data.getvalue()})
    assert (loaded.rows, loaded.rows_of("rates")) == ([(0.5,)], ROWS)
    assert "12% is 12" in loaded.notes


def test_a_column_formatted_in_part_keeps_one_scale(read):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["item", "rate"], ["a", 0.5], ["b", 1]):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(data)
    assert read({"t.xlsx": data.getvalue()}).values() == [0.5, 1]


def test_in_opendocument(read):
    def cell(value, kind="float"):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = ["".join(map(cell, NAMES))]
    rows += [cell(a) + cell(b / 100, "percentage") + cell(c) + cell(d) for a, b, c, d in ROWS]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            '<office:spreadsheet><table:table table:name="rates">'
            f'<table:table-row table:number-rows-repeated="2">{margin}</table:table-row>'
            + "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet>",
        )
    assert read({"t.ods": data.getvalue()}).rows == ROWS
