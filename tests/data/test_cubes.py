"""A cube's charts equal those of the rows that it was made from, or are refused."""

import random
from itertools import combinations

import pandas as pd
import pytest

from chartq_core.errors import Invalid
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of

DIMENSIONS = ["site", "sex", "stage"]
_rng = random.Random(3)
VISITS = pd.DataFrame(
    {
        "site": _rng.choices(["north", "south", "west"], k=200),
        "sex": _rng.choices(["f", "m"], k=200),
        "stage": _rng.choices(["early", "late"], k=200),
        "age": _rng.choices(range(20, 80), k=200),
    }
)


@pytest.fixture(scope="module")
def draw(local):
    marginals = [
        VISITS.groupby([*by] or (lambda _: 0))
        .age.agg(cnt="size", mean_age="mean")
        .reset_index(drop=not by)
        for size in range(4)
        for by in combinations(DIMENSIONS, size)
    ]
    hints = {"udi:cube": True, "udi:dimensions": DIMENSIONS, "udi:measures": ["cnt", "mean_age"]}
    package = local.load({"cube": pd.concat(marginals), "visits": VISITS}, {"cube": hints})
    return lambda tool, filters=(), **arguments: frame_of(
        local.draw(package, tool, {"table": "cube"} | arguments, filters=filters)
    )


def among(field, *values, **more):
    return {"entity": "cube", "field": field, "filterType": "point", "pointValues": values} | more


def test_a_chart_reads_one_marginal(draw):
    assert draw("kpi").iloc[0, 0] == len(VISITS)
    counts = VISITS.groupby(["site", "sex"]).size().reset_index()
    assert_same_rows(draw("bar", category="site", color="sex"), counts)
    means = VISITS.groupby("site").age.mean().reset_index()
    assert_same_rows(draw("bar", category="site", value="mean_age", aggregate="mean"), means)


def test_filtered_dimensions_are_summed_again(draw):
    expected = (
        VISITS.query("site != 'west' and stage == 'late'").groupby("sex").size().reset_index()
    )
    filters = [among("site", "west", exclude=True), among("stage", "late")]
    assert_same_rows(draw("bar", filters, category="sex"), expected)


def test_a_mean_can_be_filtered_to_one_value(draw):
    expected = VISITS.query("stage == 'late'").groupby("sex").age.mean().reset_index()
    chart = draw("bar", [among("stage", "late")], category="sex", value="mean_age")
    assert_same_rows(chart, expected)


@pytest.mark.parametrize(
    ("tool", "filters", "arguments", "code"),
    [
        ("bar", [among("site", "north", "west")], {"value": "mean_age"}, "not_additive"),
        ("bar", [], {"value": "mean_age", "top": 1}, "not_additive"),
        ("bar", [], {"value": "cnt", "aggregate": "median"}, "needs_rows"),
        ("bar", [], {"value": "stage"}, "not_a_measure"),
        ("bar", [], {"color": "cnt"}, "not_a_dimension"),
        ("bar", [among("cnt", 200)], {}, "invalid_filter"),
        ("histogram", [], {"category": None, "value": "cnt"}, "needs_rows"),
    ],
)
def test_what_a_cube_cannot_answer_is_refused(draw, tool, filters, arguments, code):
    with pytest.raises(Invalid) as refused:
        draw(tool, filters, **{"category": "sex"} | arguments)
    assert refused.value.code == code


def test_row_level_tables_beside_a_cube_keep_every_template(draw):
    assert draw("histogram", table="visits", value="age")["count"].sum() == len(VISITS)


def test_a_marginal_that_the_cube_lacks_is_refused_and_not_drawn_empty(local):
    hints = {"udi:cube": True, "udi:dimensions": ["site", "sex"], "udi:measures": ["n"]}
    package = local.load({"c": "site,sex,n\nx,,3\ny,,4\n,f,5\n,m,2\n"}, {"c": hints})
    women = {"entity": "c", "field": "sex", "filterType": "point", "pointValues": ["f"]}
    with pytest.raises(Invalid, match='split by exactly "sex", "site"'):
        local.draw(package, "bar", {"category": "site"}, filters=[women])
    with pytest.raises(Invalid, match="no grand total"):
        local.draw(package, "kpi", {})
