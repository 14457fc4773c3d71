"""Funnels, waterfalls, timelines, two measures, top-N and tables, on cases worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from chartq_core.errors import Invalid
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of, keys

STEPS = ["see", "try", "buy"]
EVENTS = """who,step,at
1,see,2024-01-01
1,see,2024-01-02
1,try,2024-01-03
1,buy,2024-01-04
2,buy,2024-01-01
2,see,2024-01-02
2,try,2024-01-03
3,try,2024-01-01
3,buy,2024-01-02
4,try,2024-01-01
4,see,2024-01-02
4,try,2024-01-03
4,quit,2024-01-04
"""
CUBE = {"udi:cube": True, "udi:dimensions": ["day", "shop"], "udi:measures": ["n", "mean_price"]}


def column(outcome, place):
    return list(frame_of(outcome).iloc[:, place])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"subject": "who", "time": "at"}, [3, 3, 1]),
        ({"subject": "who"}, [3, 3, 2]),
        ({"current": True}, [12, 8, 3]),
        ({}, [4, 5, 3]),
        ({"subject": "who", "steps": None}, [4, 3, 3, 1]),
    ],
)
def test_a_funnel_from_each_shape_of_log(local, arguments, expected):
    package = local.load({"events": EVENTS})
    drawn = local.draw(package, "funnel", {"stage": "step", "steps": STEPS} | arguments)
    assert column(drawn, 1) == expected


def test_a_funnel_from_a_column_for_each_stage(local):
    package = local.load({"t": "views,paid,left\n5,true,2024-01-01\n3,true,\n2,false,\n"})
    drawn = local.draw(package, "funnel", {"columns": ["views", "paid", "left"]})
    assert (column(drawn, 1), column(drawn, 2)) == ([10, 2, 1], [1, 0.2, 0.1])


def test_a_step_that_does_not_exist_is_named(local):
    with pytest.raises(Invalid, match="buy"):
        local.draw(local.load({"t": EVENTS}), "funnel", {"stage": "step", "steps": ["see", "by"]})


def test_a_waterfall_goes_on_from_a_balance_and_below_zero(local):
    package = local.load({"t": "item,eur\nOpening,10\nZinc,-25\nAlum,5\nClosing,-10\n"})
    arguments = {"category": "item", "value": "eur", "levels": ["Opening", "Closing"]}
    rows = frame_of(local.draw(package, "waterfall", arguments))
    assert list(zip(rows.start, rows.end, strict=True)) == [
        (0, 10),
        (10, -15),
        (-15, -10),
        (0, -10),
    ]


def test_two_measures_of_two_tables_are_each_counted_once(local):
    tables = {
        "orders": "id,shop,amount\n1,a,50\n2,a,50\n3,b,7\n",
        "items": "order_id,units\n1,1\n1,2\n1,3\n2,4\n",
    }
    package = local.load(tables, {"items": keys((["order_id"], "orders", ["id"]))})
    arguments = {"table": "orders", "value": "amount", "value2": "items.units"}
    expected = pd.DataFrame([["a", 100, 10], ["b", 7, None]])
    assert_same_rows(frame_of(local.draw(package, "combo", arguments | {"x": "shop"})), expected)
    table = local.draw(package, "summary", arguments | {"category": "shop"})
    assert_same_rows(frame_of(table), expected)


def test_a_timeline_keeps_open_spans_and_drops_backward_ones(local):
    package = local.load(
        {"t": "job,a,b\nx,2024-01-01,2024-03-01\ny,2024-02-01,\nz,2024-02-01,2024-01-01\n"}
    )
    drawn = local.draw(package, "timeline", {"label": "job", "start": "a", "end": "b"})
    assert frame_of(drawn).values.tolist() == [
        ["x", "2024-01-01", "2024-03-01", False],
        ["y", "2024-02-01", "2024-03-01", True],
    ]
    assert any("end before they start" in note for note in drawn["arguments"]["notes"])


@pytest.fixture(scope="module")
def sales(local):
    rng = np.random.default_rng(5)
    rows = pd.DataFrame(
        {
            "item": [
                f"item {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in rng.integers(0, 60, 400)
            ],
            "shop": rng.choice(["a", "b", None], 400),
            "eur": np.where(rng.random(400) < 0.1, np.nan, rng.gamma(2, 9, 400).round(3)),
        }
    )
    return local.load({"sales": rows}), rows


@pytest.mark.parametrize("aggregate", ["count", "sum", "distinct", "mean", "median", "min", "max"])
def test_other_is_computed_from_its_rows(local, sales, aggregate):
    package, rows = sales
    arguments = {"category": "item", "color": "shop", "value": "eur", "aggregate": aggregate}
    drawn = local.draw(package, "bar", arguments | {"top": 4})
    method = "nunique" if aggregate == "distinct" else aggregate
    sizes = rows.groupby("item").eur.agg(method).sort_values(ascending=False, kind="stable")
    labels = rows["item"].where(rows["item"].isin(sizes.index[:4]), "Other")
    expected = rows.groupby([labels, rows.shop.fillna("(missing)")]).eur.agg(method)
    assert_same_rows(frame_of(drawn), expected.reset_index())


def test_a_long_pareto_tail_is_in_the_total(local, sales):
    package, rows = sales
    drawn = frame_of(local.draw(package, "pareto", {"category": "item", "value": "eur"}))
    totals = rows.groupby("item").eur.sum().nlargest(30)
    assert list(drawn["item"]) == [*totals.index, "Other"]
    assert list(drawn.cumulative_share) == pytest.approx([*totals.cumsum() / rows.eur.sum(), 1])


def test_a_pivot_of_means_has_blanks_and_no_total(local, sales):
    package, rows = sales
    arguments = {"category": "item", "pivot": "shop", "value": "eur", "aggregate": "mean"}
    table = frame_of(local.draw(package, "summary", arguments))
    expected = rows.groupby(["item", rows.shop.fillna("none")]).eur.mean().unstack()
    assert list(table) == ["item", "a", "b", "(missing)"]
    assert_same_rows(table, expected.reset_index())


def test_heatmap_bins_follow_the_filter(local, sales):
    package, rows = sales
    below = {"entity": "sales", "field": "eur", "filterType": "interval"}
    filters = [below | {"intervalRange": {"max": 20}}]
    drawn = frame_of(local.draw(package, "heatmap", {"x": "eur", "y": "shop"}, filters=filters))
    kept = rows[rows.eur <= 20].fillna("(missing)")
    assert drawn["count"].sum() == len(kept)
    for start, end, shop, count in drawn.values:
        assert kept.eur[kept.shop == shop].between(start, end, "left").sum() == count


@pytest.fixture(scope="module")
def cube(local):
    cells = """day,shop,n,mean_price
,,10,2.5
,a,6,2
,b,4,3.25
2024-01-01,,3,1
2024-02-01,,7,3.1
2024-01-01,a,3,1
2024-02-01,a,3,3
2024-02-01,b,4,3.25
"""
    return local.load({"cube": cells}, {"cube": CUBE})


@pytest.mark.parametrize(
    ("tool", "arguments", "field", "expected"),
    [
        ("line", {"x": "day", "cumulative": True}, "n", [3, 10]),
        ("area", {"x": "day", "color": "shop"}, "n", [3, 0, 3, 4]),
        ("heatmap", {"x": "day", "y": "shop", "value": "mean_price"}, "mean_price", [1, 3, 3.25]),
        ("combo", {"x": "shop", "value2": "mean_price"}, "mean_price", [2, 3.25]),
        ("pareto", {"category": "shop"}, "cumulative_share", [0.6, 1]),
        ("waterfall", {"category": "shop"}, "end", [6, 10, 10]),
        ("funnel", {"stage": "shop", "steps": ["b", "a"], "current": True}, "n", [10, 6]),
        ("period_compare", {"date": "day"}, "n", [3, 7]),
        ("summary", {"category": "shop", "pivot": "day"}, "Total", [6, 4]),
    ],
)
def test_a_cube_gives_its_marginal(local, cube, tool, arguments, field, expected):
    assert list(frame_of(local.draw(cube, tool, {"value": "n"} | arguments))[field]) == expected


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("line", {"x": "day", "cumulative": True}),
        ("area", {"x": "day", "color": "shop"}),
        ("pareto", {"category": "shop"}),
        ("waterfall", {"category": "shop"}),
        ("funnel", {"stage": "shop"}),
        ("heatmap", {"x": "day", "time_unit": "year", "y": "shop"}),
    ],
)
def test_a_cube_s_means_are_not_added_up(local, cube, tool, arguments):
    with pytest.raises(Invalid) as refusal:
        local.draw(cube, tool, arguments | {"value": "mean_price"})
    assert refusal.value.code == "not_additive"
