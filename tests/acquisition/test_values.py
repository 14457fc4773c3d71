"""Types are decided on all the rows, and no value changes in silence."""

import csv
import io
from datetime import date, datetime, time

import pytest


def one_column(cells, name="value", delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("row", name), *(("r", c) for c in cells)])
    return text.getvalue()


JAN_5, MAY_25 = date(2024, 1, 5), date(2024, 5, 25)
CONVERTED = [
    (["$1,250.50", "($40.00)", "-$3", "$ 7"], [1250.5, -40.0, -3.0, 7.0]),
    (["12%", "7.5 %"], [12.0, 7.5]),
    (["1.250,50 €", "9,5", "1.250"], [1250.5, 9.5, 1250.0]),
    (["1 234,5", "1'000", "−2", "3-"], [1234.5, 1000.0, -2.0, -3.0]),
    (["1,250", "12,34,567", "+5"], [1250, 1234567, 5]),
    (["1.5e3", "2E-2", ".5"], [1500.0, 0.02, 0.5]),
    (["12 kg", "3kg"], [12, 3]),
    (["1.0", "9007199254740993"], [1, 9007199254740993]),
    (["4", "NA", "n/a", "#DIV/0!", "inf", "NaN", "-"], [4, *[None] * 6]),
    (["TRUE", "false", "NA"], [True, False, None]),
    (["01/05/2024", "5/25/2024"], [JAN_5, MAY_25]),
    (["05/01/24", "25/05/24"], [JAN_5, MAY_25]),
    (["05.01.2024", "01.02.2024"], [JAN_5, date(2024, 2, 1)]),
    (["Friday, January 5th, 2024", "25-May-24", "2024/1/5"], [JAN_5, MAY_25, JAN_5]),
    (["2024-01-05 00:00:00", "2024-05-25"], [JAN_5, MAY_25]),
    (["Jan 2024", "2024-05"], [date(2024, 1, 1), date(2024, 5, 1)]),
    (
        ["5/25/2024 3:30 PM", "1/5/2024 12:05 am"],
        [datetime(2024, 5, 25, 15, 30), datetime(2024, 1, 5, 0, 5)],
    ),
    (["09:30", "4:15 PM"], [time(9, 30), time(16, 15)]),
]
TEXT = [
    ["00123", "123"],
    ["70000000000000000001", "70000000000000000002"],
    ["NA", "ZA", "None"],
    ["$5", "€6"],
    ["12%", "0.15"],
    ["4", "5", "about 6"],
    ["2024-02-30", "2024-02-01"],
    ["13/01/2024", "01/13/2024"],
    ["2010-11", "2011-12"],
    ["1.2.3", "10.0.0.1"],
    ["18-24", "65+"],
    ["+4915112345678", "+4915112345679"],
    ["2310009E13", "1e999"],
]


@pytest.mark.parametrize(("cells", "values"), CONVERTED, ids=lambda items: str(items[0]))
def test_spellings_of_numbers_and_dates(read, cells, values):
    found = read(one_column(cells)).values()
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize("cells", TEXT, ids=lambda cells: cells[0])
def test_what_a_type_would_change_stays_as_written(read, cells):
    assert read(one_column(cells)).values() == cells


@pytest.mark.parametrize(
    ("usual", "last", "values"),
    [
        ("1", "1.7", (1.0, 1.7)),
        ("731", "00731", ("731", "00731")),
        ("1", "soon", ("1", "soon")),
        ("03/04/2025", "05/25/2025", (date(2025, 3, 4), date(2025, 5, 25))),
    ],
)
def test_the_last_row_can_decide(read, usual, last, values):
    found = read(one_column([usual] * 35_000 + [last])).values()
    assert (len(found), found[0], found[-1]) == (35_001, *values)


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("zip", ["10115", "10117.0"], ["10115", "10117"]),
        ("version", ["1.10", "1.1"], ["1.10", "1.1"]),
        ("order_date", ["20240105", "20240525"], [JAN_5, MAY_25]),
        ("date", ["45296", "45437"], [JAN_5, MAY_25]),
        ("steps_per_day", ["45296", "45437"], [45296, 45437]),
        ("duration", ["3:45", "4:10"], ["3:45", "4:10"]),
    ],
)
def test_the_name_counts(read, name, cells, values):
    assert read(one_column(cells, name)).values() == values


def test_conversions_are_noted(read):
    notes = read('k,price,share\na,"$1,250.50",12%\nb,n/a,3%\n').notes
    for expected in ('"price"', '"$"', '1 cell read as missing: "n/a"', "12% is 12"):
        assert expected in notes


def test_na_among_words_is_missing_only_by_the_files_own_habit(read):
    rows = read("sex,country,mass\nmale,ZA,4\nNA,NA,NA\n").rows
    assert rows == [("male", "ZA", 4), (None, "NA", None)]


def test_offsets_make_instants(read):
    loaded = read(one_column(["2024-01-05T23:30:00-05:00", "5 Jan 2024 10:00 +0100"]))
    column = loaded.table.columns[1]
    assert column.zoned
    assert (column.minimum, column.maximum) == (
        "2024-01-05T09:00:00+00:00",
        "2024-01-06T04:30:00+00:00",
    )


@pytest.mark.parametrize(
    ("cell", "flag", "key", "choice", "value"),
    [
        ("03/04/2025", "--date-order", "dateOrder", "dmy", date(2025, 4, 3)),
        ("03/04/2025", "--date-order", "dateOrder", "mdy", date(2025, 3, 4)),
        ("24-01-15", "--date-order", "dateOrder", "ymd", date(2024, 1, 15)),
        ("1.250", "--decimal", "decimal", "comma", 1250),
        ("1,250", "--decimal", "decimal", "comma", 1.25),
    ],
)
def test_an_ambiguity_names_its_option(read, cell, flag, key, choice, value):
    text = one_column([cell], "when or what", ";")
    message = read.refusal(text).message
    for expected in ('"when or what"', cell, f"{flag} {choice}", f'"{key}": "{choice}"'):
        assert expected in message
    assert read(text, **{key: choice}).values() == [value]


def test_other_columns_settle_an_ambiguity(read):
    rows = read("a;b;c;d\n1.250;9,5;03/04/2025;25/04/2025\n").rows
    assert rows == [(1250, 9.5, date(2025, 4, 3), date(2025, 4, 25))]


def test_types_and_missing_values_can_be_given(read):
    loaded = read("a,b\n1.50,-999\n2,3\n", types={"t.a": "string"}, missing_values=["-999"])
    assert loaded.rows == [("1.50", None), ("2", 3)]
    assert "-999" in loaded.notes
    assert read.refusal("a\n1\n", types={"b": "string"}).code == "unknown_column"
    assert read.refusal("a\n1.5\n", types={"a": "integer"}).code == "wrong_type"
