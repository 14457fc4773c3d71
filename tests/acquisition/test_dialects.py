"""A table written in any dialect reads back as the same values."""

import csv
import datetime as dt
import io
import random

import pytest

WORDS = ["Köln", "São Paulo", "a, b", "x;y", 'say "hi"', "two\nlines", "it's", "a|b", "Total", "NA"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]
MARKS = [("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("'", ".")]


def make_table(rng):
    def maybe(value):
        return None if rng.random() < 0.15 else value

    # The first row settles the order of dates and the decimal mark.
    rows = [("Bern", 7, 1234.5, dt.date(2021, 3, 25), "007")]
    for _ in range(rng.choice([2, 10, 150])):
        day = dt.date(2000, 1, 1) + dt.timedelta(rng.randrange(9000))
        amount = rng.randrange(-(10**8), 10**8) / 100
        code = f"{rng.randrange(10**4):03}"
        rows.append((rng.choice(WORDS), rng.randrange(-50, 10**6), maybe(amount), maybe(day), code))
    return rows


def write(rng, rows):
    group, point = rng.choice(MARKS)
    spelling, gap = rng.choice(DATES), rng.choice(["", "n/a", "-", "NULL"])
    money = rng.choice(["{}", "${}", "{} €", "EUR {}"])
    negative = rng.choice(["-{}", "({})"])

    def number(value, decimals):
        return f"{value:,.{decimals}f}".translate({ord(","): group, ord("."): point})

    def amount(value):
        if value is None:
            return gap
        return (negative if value < 0 else "{}").format(money.format(number(abs(value), 2)))

    lines = [["place", "units", "amount", "day", "code"]] + [
        [place, number(units, 0), amount(value), day.strftime(spelling) if day else gap, code]
        for place, units, value, day, code in rows
    ]
    padding = [""] * rng.choice([0, 4])
    if rng.random() < 0.4:
        units, value = (sum(row[place] or 0 for row in rows) for place in (1, 2))
        lines.append(["Grand total", number(units, 0), amount(value), "", ""])
    if rng.random() < 0.4:
        lines.insert(rng.randrange(2, len(lines)), padding)
    if rng.random() < 0.4:
        lines += [padding, ["Source: ledger, 2024", *padding]]
    if rng.random() < 0.4:
        lines[:0] = [["Sales by place", *padding], padding]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    ).writerows(lines)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(30))
def test_any_dialect_reads_back(read, seed):
    rng = random.Random(seed)
    rows = make_table(rng)
    loaded = read(write(rng, rows))
    assert loaded.names == ["place", "units", "amount", "day", "code"]
    assert loaded.rows == rows
    for place, column in enumerate(loaded.table.columns):
        present = [row[place] for row in rows if row[place] is not None]
        assert (column.missing, column.distinct) == (len(rows) - len(present), len(set(present)))
        if column.type != "string":
            assert (str(column.minimum), str(column.maximum)) == (
                str(min(present)),
                str(max(present)),
            )
