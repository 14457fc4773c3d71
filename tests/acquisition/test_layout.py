"""A table is found among whatever people put around it."""

import pytest

CLEAN = "region,item,amount\nEast,a,4\nEast,b,6\nWest,a,1\n"
ROWS = [("East", "a", 4), ("East", "b", 6), ("West", "a", 1)]
HEAD, BODY = CLEAN.split("\n", 1)

SAME = {
    "semicolons": (CLEAN.replace(",", ";"), ""),
    "aligned quotes": (CLEAN.replace(",a,", ',   "a" ,'), ""),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 1).replace("6\n", "6\r"), ""),
    "trailing separator": (CLEAN.replace("\n", ",\n"), ""),
    "empty first column": ("".join(f",{line}\n" for line in CLEAN.split()), ""),
    "separator hint": ("sep=|\n" + CLEAN.replace(",", "|"), ""),
    "stray spaces": (CLEAN.replace("West", " West\u00a0"), "stray spaces"),
    "padded title": ("Sales,,\n,,\n" + CLEAN, '"Sales"'),
    "title with a comma": ("Sales, 2024\n" + CLEAN, "above the table"),
    "export details": ("Report,Sales\nExported,2024-01-05\n\n" + CLEAN, "2 rows above"),
    "comments": ("# made by a script\n" + CLEAN.replace("West", "# later\nWest"), "comment"),
    "units": (f"{HEAD}\n,,(kg)\n{BODY}", "row of units"),
    "group names": ("Where,What,Figures\n" + CLEAN, "above the table"),
    "empty rows": (CLEAN.replace("West", ",,\n\nWest") + ",,\n", "without any value"),
    "repeated header": (CLEAN.replace("West", f"{HEAD}\nWest"), "repeating the header"),
    "footnote with commas": (CLEAN + "Source: a, b, c, d, e\n", "below the table"),
    "several footnotes": (CLEAN + "\nPrepared for the board\nDraft\n", "2 rows below"),
    "total": (CLEAN + "Total,,11\n", "totals"),
    "total and note": (CLEAN + ",,\n,Grand total,11\n* before tax,,\n", "totals"),
    "total and mean": (CLEAN + "Total,,11\nMean,,3.667\n", "2 rows of totals"),
    "total with a tally": (CLEAN + "Total,3 items,11\n", "totals"),
    "end mark": (CLEAN + "End of report,,\n", "below the table"),
    "total and count": (CLEAN + "Total,,11\nCount,,3\n", "2 rows of totals"),
    "extremes": (CLEAN + "\nMin,,1\nMax,,6\n", "2 rows of totals"),
    "total first": (f"{HEAD}\nTotal,,11\n{BODY}", "totals"),
    "unlabelled total": (CLEAN + ",,11\n", "totals"),
    "subtotals": (
        CLEAN.replace("West", "East,Total,10\nWest") + "West,Total,1\nTotal,,11\n",
        "3 rows of totals",
    ),
}


@pytest.mark.parametrize(("text", "note"), SAME.values(), ids=SAME)
def test_a_messy_file_gives_the_clean_table(read, text, note):
    loaded = read(text)
    assert (loaded.names, loaded.rows) == (HEAD.split(","), ROWS)
    assert loaded.table.rows == 3
    assert note in loaded.notes


KEPT = {
    "a company named Total": ("Shell,NL,5\nBP,UK,3\nTotal,FR,8", ("Total", "FR", 8)),
    "a total that is none": ("Shell,,5\nBP,,3\nTotal,,9", ("Total", None, 9)),
    "a chance sum without a label": ("a,x,1\nb,y,2\n,,3", (None, None, 3)),
    "a last row with gaps": (
        "East,a,4\nWest,b,6\nNew South Wales,,",
        ("New South Wales", None, None),
    ),
    "a long name with gaps": (
        "Up,a,4\nIt,b,6\nThe Lord of the Rings,,",
        ("The Lord of the Rings", None, None),
    ),
    "a title like an end mark": ("Up,a,4\nIt,b,6\nEnd of Days,,", ("End of Days", None, None)),
    "a person named Max": ("Ann,,1\nBo,,3\nMax,,3", ("Max", None, 3)),
    "a grade named Average": ("Poor,,1\nGood,,3\nAverage,,2", ("Average", None, 2)),
    "a short row": ("East,a,4\nWest,b,6\nNorth,c", ("North", "c", None)),
    "unescaped quotes": ('a,12",1\nb,c,2\n"Big" Joe,"x, y",3', ('"Big" Joe', "x, y", 3)),
    "backslash escapes": ('a,b,1\nc,d,2\n"say \\"hi\\"",a\\b,3', ('say "hi"', "a\\b", 3)),
    "line breaks": ('a,b,1\nc,d,2\ne,"one\n\ntwo",3', ("e", "one\n\ntwo", 3)),
}


@pytest.mark.parametrize(("body", "last"), KEPT.values(), ids=KEPT)
def test_odd_rows_are_data(read, body, last):
    rows = read(f"{HEAD}\n{body}\n").rows
    assert (len(rows), rows[-1]) == (3, last)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("country,2020,2021\nFR,5,6\nDE,7,8", ["country", "2020", "2021"], 2),
        ("GDP\ncountry,2020,2021\nFR,5,6\nDE,7,8", ["country", "2020", "2021"], 2),
        (",amount\n0,4\n1,6", ["column_1", "amount"], 2),
        ("region,\nE,4\nW,6", ["region", "column_2"], 2),
        ("a,A,a\n1,2,3", ["a", "A_2", "a_3"], 1),
        ("E,4\nW,6\nN,1", ["column_1", "column_2"], 3),
        ("region,amount\nE,pending\nW,6\nN,1", ["region", "amount"], 3),
        ("site,lead,zinc\nA,<5,>90\nB,6,3\nC,7,4", ["site", "lead", "zinc"], 3),
        ("who,a,b\nA,ill,late\nB,6,3\nC,ill,4\nD,1,2", ["who", "a", "b"], 4),
        ("name,city\nAnn,\nBo,Rome\nCy,Oslo", ["name", "city"], 3),
        (
            ",2023,,2024,\nshop,H1,H2,H1,H2\nE,4,3,2,1",
            ["shop", "2023 H1", "2023 H2", "2024 H1", "2024 H2"],
            1,
        ),
        (
            'net.eur,mass[kg],"Size 12""",a\\b,c0\n1,2,3,4,5',
            ["net.eur", "mass[kg]", 'Size 12"', "a\\b", "c0"],
            1,
        ),
        ("amount\n1,5\n2,25", ["amount"], 2),
        ("name\nLee, Ann\nRoe, Bo", ["name"], 2),
    ],
)
def test_headers(read, text, names, rows):
    loaded = read(text)
    assert (loaded.names, len(loaded.rows)) == (names, rows)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
@pytest.mark.parametrize("word", ["Café", "España £"])
def test_small_files_in_other_encodings(read, encoding, word):
    loaded = read(f"name,n\n{word},1\n".encode(encoding))
    assert (loaded.names, loaded.rows) == (["name", "n"], [(word, 1)])


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1251", "Москва и Казань"), ("gbk", "东区和西区"), ("cp1252", "José")]
)
def test_the_first_foreign_letter_may_come_late(read, encoding, word):
    assert read(("name,n\n" + "x,1\n" * 50_000 + f"{word},2\n").encode(encoding)).rows[-1] == (
        word,
        2,
    )


SECOND_TABLES = {
    "as wide": "\nperson,team,hours\nAnn,x,30\nBo,y,20\n",
    "narrower": ",,\nteam,hours,\nx,30,\ny,20,\n",
    "wider": "\nperson,team,hours,pay\nAnn,x,30,1\nBo,y,20,2\n",
    "long": "\n\nperson,team,hours\n" + "Ann,x,30\n" * 2000,
    "titled, with the same names": f"\nBudget\n{CLEAN}",
    "a legend": "\ncode,meaning,remark\nE,East,coast\nW,West,inland\n",
    "headed by years": "\nregion,2023,2024\nEast,5,6\nWest,7,8\n",
}


@pytest.mark.parametrize("second", SECOND_TABLES.values(), ids=SECOND_TABLES)
def test_a_second_table_is_not_added_to_the_first(read, second):
    error = read.refusal(CLEAN + second)
    assert error.code == "several_tables"
    assert second.strip("\n,").split(",")[0].split()[0] in error.message


@pytest.mark.parametrize(
    "more",
    [
        "\nNorth,c,1\nNorth,d,2\n",
        "\nNorth,c,pending\nNorth,d,2\n",
        "\nNorth,c,n/a\nSouth,d,2\n",
        f"\n{HEAD}\nNorth,c,1\nNorth,d,2\n",
    ],
)
def test_a_gap_alone_starts_no_table(read, more):
    assert len(read(CLEAN + more).rows) == 5


def test_rising_figures_after_a_gap_are_data(read):
    loaded = read("land,a,b,c\nFR,5,6,1\nDE,7,8,1\n\n\nIT,1,2,3\nES,9,4,2\nUK,9,4,2\n")
    assert len(loaded.rows) == 5
    assert "Skipped 2 rows without" in loaded.notes


def test_a_short_first_table_is_not_taken_for_export_details(read):
    text = "team,n\nx,1\ny,2\n\n" + CLEAN
    assert read.refusal(text).code == "several_tables"
    assert read(text, header_row=5).rows == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("shop,sales,mean,max\nA,10,2,5\nB,30,4,9\nC,5,3,1\nTotal,45,3,9", 3),
        ("shop,n,share\nA,5,33%\nB,5,33%\nC,5,33%\nTotal,15,100%", 3),
        ("firm,rank,staff,sites\nShell,1,50,7\nBP,2,30,9\nTotal,3,40,8", 3),
    ],
    ids=["means and maxima", "rounded shares", "a company ranked third"],
)
def test_a_total_may_hold_figures_that_are_no_sums(read, text, rows):
    assert len(read(text).rows) == rows


def test_thousands_in_a_tab_separated_file_are_not_taken_for_decimals(read):
    assert read.refusal("a\tb\nx\t1.250\ny\t980\n").code == "ambiguous_number"
    assert read("a\tb\nx\t1.255\ny\t980\n").values() == [1.255, 980]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("mac_roman", "François Hélène João Müller Núñez Søren Åsa Niccolò"),
        ("cp1252", "François Hélène João Müller Núñez Søren Åsa Niccolò"),
    ],
)
def test_a_few_words_tell_latin_encodings_apart(read, encoding, words):
    text = "name,n\n" + "".join(f"{word},1\n" for word in words.split())
    assert read(text.encode(encoding)).values(0) == words.split()


def test_a_stray_quote_does_not_change_an_earlier_cell(read):
    assert read('a,b\n"one\n\ntwo",1\nx,2\n12",3\n').values(0) == ["one\n\ntwo", "x", '12"']


def test_options_overrule_the_layout(read):
    assert len(read(CLEAN + "Total,,11\n", keep_rows=True).rows) == 4
    assert read("a,b\nc,d\ne,f\n", header_row=2).rows == [("e", "f")]
    assert len(read("a,b\nc,d\n", header_row=0).rows) == 2
    assert read("a:b\n1:2\n", delimiter=":").rows == [(1, 2)]
    assert read("a\nŁódź\n".encode("cp1250"), encoding="cp1250").rows == [("Łódź",)]


@pytest.mark.parametrize(
    ("text", "code", "named"),
    [
        (CLEAN + "North,a,1,250\nSouth,b,2\n", "ragged_row", "North, a, 1, 250"),
        (CLEAN + "East,a,1\n" * 200 + "North,a,1,,,7\nSouth,b,2\n", "ragged_row", "North"),
        (CLEAN + '"North,a,1\nSouth,b,2\n', "unclosed_quote", "North"),
        ("", "no_rows", "t.csv"),
        (HEAD, "no_rows", "t.csv"),
    ],
    ids=["extra cell", "late extra cell", "open quote", "empty", "header only"],
)
def test_a_broken_file_is_refused(read, text, code, named):
    error = read.refusal(text)
    assert error.code == code
    assert named in error.message
