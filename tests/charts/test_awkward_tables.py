"""The aggregating templates on odd names, odd labels, no rows, one row and no profiles."""

import duckdb
import pandas as pd
import pytest

from chartq_core.charts.themes import config
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of
from tests.support.pictures import texts

LABELS = ['say "hi"', "a\\b's", "东区", "'); x(", "Total"]
NAMES = [
    {"kind": "owner's share", "group": 'Size 12"', "day": "a\\b", "size": "net.eur"},
    {"kind": "count", "group": "select", "day": "value", "size": "mass[kg]"},
    {"kind": "place", "group": "period", "day": "stage", "size": "x"},
]
CHARTS = [
    ("bar", {"category": "kind", "color": "group", "value": "size", "top": 3}),
    ("bar", {"category": "kind", "value": "size", "layout": "percent"}),
    ("pie", {"category": "kind", "value": "size"}),
    ("kpi", {"value": "size"}),
    ("line", {"x": "day", "color": "kind", "value": "size", "cumulative": True}),
    ("area", {"x": "day", "color": "kind", "facet": "group", "value": "size"}),
    ("period_compare", {"date": "day", "value": "size"}),
    ("combo", {"x": "kind", "value2": "size"}),
    ("heatmap", {"x": "kind", "y": "group", "value": "size"}),
    ("pareto", {"category": "kind", "value": "size"}),
    ("funnel", {"stage": "kind", "value": "size"}),
    ("waterfall", {"category": "kind", "value": "size"}),
    ("cohort", {"subject": "kind", "date": "day", "time_unit": "month"}),
    ("timeline", {"label": "kind", "start": "day", "color": "group"}),
    ("summary", {"category": "kind", "value": "size", "rank": 3}),
    ("rows", {"order_by": "size"}),
    ("profile", {}),
]
every_chart = pytest.mark.parametrize(("tool", "arguments"), CHARTS)

ROWS = pd.DataFrame(
    {
        "kind": [*LABELS, None] * 3,
        "group": ["u", "v", None] * 5 + ["v", "u", "u"],
        "day": [None, *pd.date_range("2023-10-01", periods=17, freq="20D")],
        "size": [0.1, None, *(n * n / 4 for n in range(2, 18))],
    }
)


@pytest.fixture(scope="module")
def plain(local):
    return local.load({"things": ROWS})


@pytest.fixture(scope="module", params=NAMES, ids=lambda names: names["kind"])
def renamed(local, request):
    return local.load({"things": ROWS.rename(columns=request.param)}), request.param


def filtered(low):
    rule = {"entity": "things", "field": "size", "filterType": "interval"}
    return [rule | {"intervalRange": {"min": low}}]


@pytest.mark.parametrize(("tool", "arguments"), CHARTS[:-1])
def test_names_change_nothing_but_the_titles(local, plain, renamed, tool, arguments):
    package, names = renamed
    odd = local.draw(package, tool, {key: names.get(v, v) for key, v in arguments.items()})
    assert_same_rows(frame_of(odd), frame_of(local.draw(plain, tool, arguments)))
    if spec := odd["arguments"].get("spec"):
        written = texts(spec)
        for field in set(arguments.values()) & set(names):
            assert any(names[field] in text for text in written), field
        if "kind" in arguments.values() and tool != "cohort" and "top" not in arguments:
            assert set(LABELS) <= set(written)


@every_chart
@pytest.mark.parametrize("low", [70, 1000], ids=["one row", "no rows"])
def test_next_to_no_rows_still_draw(local, plain, tool, arguments, low):
    drawn = local.draw(plain, tool, arguments, filters=filtered(low))
    if spec := drawn["arguments"].get("spec"):
        written = " ".join(texts(spec | {"config": config("dark")}))
        assert not {"NaN", "undefined", "null"} & set(written.split())


@every_chart
def test_a_bare_schema_gives_a_query_that_runs(local, tool, arguments):
    types = {"kind": "string", "group": "string", "day": "date", "size": "number"}
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    schema = {"resources": [{"name": "things", "schema": {"fields": fields}}]}
    drawn = local.draw(None, tool, arguments, dataSchema=schema)["arguments"]
    with duckdb.connect() as client:
        client.register("things", ROWS)
        rows = client.execute(drawn["query"]).df().to_dict("records")
    assert rows
    if spec := drawn.get("spec"):
        values = pd.DataFrame(rows).astype(object).where(pd.notna, None).to_dict("records")
        assert "NaN" not in texts(spec | {"data": {"values": values}})


@pytest.fixture(scope="module")
def many(local):
    names = [f"{chr(97 + n % 26)}{chr(97 + n // 26)} shop" for n in range(500)]
    return local.load({"t": pd.DataFrame({"kind": names, "group": "u", "size": range(500)})}), names


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("bar", {"category": "kind"}),
        ("heatmap", {"x": "kind", "y": "group"}),
        ("combo", {"x": "kind", "value2": "size"}),
    ],
)
def test_500_categories_each_keep_their_label(local, many, tool, arguments):
    package, names = many
    assert set(names) <= set(texts(local.draw(package, tool, arguments)["arguments"]["spec"]))
