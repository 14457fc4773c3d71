"""The statistical templates on awkward and on large tables, against NumPy and SciPy."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chartq_core.errors import Invalid
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of, keys
from tests.support.pictures import texts

CHARTS = [
    ("scatter", {"x": "u", "y": "v", "color": "kind", "fit": True}),
    ("scatter", {"x": "u", "y": "v", "per": "kind", "aggregate": "mean"}),
    ("histogram", {"value": "u", "color": "kind"}),
    ("density", {"value": "u", "facet": "kind"}),
    ("ecdf", {"value": "u", "color": "kind", "log": True}),
    ("distribution", {"value": "u", "category": "kind"}),
    ("distribution", {"value": "u", "category": "kind", "kind": "violin"}),
    ("distribution", {"value": "u", "color": "kind", "kind": "strip"}),
    ("interval", {"value": "u", "category": "kind", "sort": "-value"}),
    ("correlation", {"columns": ["u", "v"]}),
    ("survival", {"duration": "v", "event": "ended", "stratifier": "kind"}),
]
every_chart = pytest.mark.parametrize(("tool", "arguments"), CHARTS)
NAMES = [
    {"u": "net.eur", "v": "a\\b", "kind": 'Size 12"'},
    {"u": "mass[kg]", "v": "owner's share", "kind": "select"},
    {"u": "count", "v": "value", "kind": "median"},
]
LABELS = ['say "hi"', "a\\b's", "东区"]
SMALL = pd.DataFrame(
    {
        "u": [None, 1e9, *(n * n / 4 - 9 for n in range(22))],
        "v": [*np.arange(23) * 1.5, None],
        "kind": [*LABELS, None] * 6,
        "ended": [True, False, True] * 8,
    }
)


def renamed(arguments, names):
    def rename(value):
        return list(map(rename, value)) if isinstance(value, list) else names.get(value, value)

    return {key: rename(value) for key, value in arguments.items()}


def notes(outcome):
    return " ".join(outcome["arguments"]["notes"])


@pytest.fixture(scope="module")
def small(local):
    return local.load({"things": SMALL})


@pytest.fixture(scope="module", params=NAMES, ids=lambda names: names["u"])
def oddly_named(local, request):
    return local.load({"things": SMALL.rename(columns=request.param)}), request.param


@pytest.fixture(scope="module")
def many():
    rng, size = np.random.default_rng(1), 40_000
    u = rng.lognormal(size=size).round(9)
    kind = np.where(np.arange(size) == 31_234, "rare", rng.choice(["a", "b"], size))
    v = (2 * u + rng.normal(size=size) ** 2).round(9)
    spike = rng.random(size) < 0.3
    numbers = {"u": u, "v": v, "w": np.where(spike, 0, u), "z": np.where(spike, 0, v)}
    return pd.DataFrame(numbers | {"kind": kind, "ended": spike, "shop": 1})


@pytest.fixture(scope="module")
def large(local, many):
    tables = {"things": many, "shops": "id,town\n1,Oslo\n"}
    return local.load(tables, {"things": keys((["shop"], "shops", ["id"]))})


@every_chart
def test_names_change_nothing_but_the_titles(local, small, oddly_named, tool, arguments):
    package, names = oddly_named
    odd, usual = (
        local.draw(package, tool, renamed(arguments, names)),
        local.draw(small, tool, arguments),
    )
    assert_same_rows(*(frame_of(drawn).select_dtypes("number") for drawn in (odd, usual)))
    written = " ".join(texts(odd["arguments"]["spec"]))
    for field, name in names.items():
        assert name in written or field not in str(arguments.values()).split("'")
    if "kind" in arguments.values() and "per" not in arguments:
        assert all(label in written for label in LABELS)


@every_chart
@pytest.mark.parametrize("low", [33, 99], ids=["one row", "no rows"])
def test_next_to_no_rows_still_draw(local, small, tool, arguments, low):
    rule = {"entity": "things", "field": "v", "filterType": "interval"}
    drawn = local.draw(small, tool, arguments, filters=[rule | {"intervalRange": {"min": low}}])
    assert frame_of(drawn).empty == (low == 99)
    assert not any("NaN" in text for text in texts(drawn["arguments"]["spec"]))


@every_chart
def test_a_client_with_no_profiles_gets_the_same_rows(local, small, tool, arguments):
    types = {"u": "number", "v": "number", "kind": "string", "ended": "boolean"}
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    schema = {"resources": [{"name": "things", "schema": {"fields": fields}}]}
    query = local.draw(None, tool, arguments, dataSchema=schema)["arguments"]["query"]
    with duckdb.connect() as client:
        client.register("things", SMALL)
        assert_same_rows(client.sql(query).df(), frame_of(local.draw(small, tool, arguments)))


def test_long_names_and_labels_do_not_swell_a_reply(local, many):
    names = {name: name + "长" * 80 for name in ("u", "v", "kind")}
    package = local.load({"things": many.assign(kind=many.kind + "x" * 150).rename(columns=names)})
    for tool, arguments in CHARTS:
        drawn = local.draw(package, tool, renamed(arguments, names))
        assert len(json.dumps(drawn, ensure_ascii=False).encode()) < 1_000_000


@pytest.mark.parametrize("facet", [None, "shops.town"], ids=["stored order", "joined"])
def test_a_sample_is_repeatable_unbiased_and_keeps_every_group(local, large, many, facet):
    arguments = {"table": "things", "x": "w", "y": "z", "color": "kind", "facet": facet}
    drawn = local.draw(large, "scatter", arguments)
    rows = frame_of(drawn)
    assert rows.equals(frame_of(local.draw(large, "scatter", arguments)))
    assert 5000 <= len(rows) <= 5003
    assert set(rows.kind) == {"a", "b", "rare"}
    assert set(rows.w) <= set(many.w)
    assert (rows.w == 0).mean() == pytest.approx(0.3, abs=0.025)
    assert stats.ks_2samp(rows.w, many.w).pvalue > 0.001
    assert "of 40,000 rows" in notes(drawn)


def test_a_line_is_fitted_to_all_the_rows(local, large, many):
    rows = frame_of(local.draw(large, "scatter", {"table": "things", "x": "u", "y": "v", "fit": 1}))
    assert len(rows) == 5000
    assert np.allclose(rows.fitted, np.polyval(np.polyfit(many.u, many.v, 1), rows.u), 1e-9)


def test_a_point_may_be_placed_by_the_value_that_it_stands_for(local):
    package = local.load({"pupils": "grade\n7\n7\n9\n"})
    rows = frame_of(local.draw(package, "scatter", {"x": "grade", "per": "grade"}))
    assert rows.iloc[:, :2].values.tolist() == [[7, 2], [9, 1]]


def test_a_cube_gives_points_only_for_a_dimension(local):
    cube = {"udi:cube": True, "udi:dimensions": ["town"], "udi:measures": ["n", "sales"]}
    package = local.load({"shops": "town,n,sales\na,1,5\nb,2,7\n,3,12\n"}, {"shops": cube})
    rows = frame_of(local.draw(package, "scatter", {"x": "n", "y": "sales", "per": "town"}))
    assert rows.values.tolist() == [[1, 5, "a"], [2, 7, "b"]]
    with pytest.raises(Invalid, match="cube"):
        local.draw(package, "scatter", {"x": "n", "y": "sales"})


def test_a_density_of_many_rows_is_close_to_the_exact_one(local, large, many):
    drawn = local.draw(large, "density", {"table": "things", "value": "w", "log": True})
    rows = frame_of(drawn)
    exact = stats.gaussian_kde(np.log10(many.w[many.w > 0]))(np.log10(rows.w))
    assert np.abs(rows.density - exact).max() < exact.max() / 1000
    assert f"{(many.w == 0).sum():,} rows where w is zero or less" in notes(drawn)


def test_a_thinned_ecdf_holds_true_shares(local, large, many):
    drawn = local.draw(large, "ecdf", {"table": "things", "value": "w", "color": "kind"})
    for kind, rows in frame_of(drawn).groupby("kind"):
        own = many.w[many.kind == kind]
        assert np.allclose(rows.share, stats.ecdf(own).cdf.evaluate(rows.w), 1e-12)
        assert rows.w.max() == own.max()
    assert "share a step" in notes(drawn)


def test_merged_outliers_are_real_and_all_counted(local, large, many):
    rows = frame_of(local.draw(large, "distribution", {"table": "things", "value": "u"}))
    q1, q3 = many.u.quantile([0.25, 0.75])
    strays = many.u[many.u > q3 + 1.5 * (q3 - q1)]
    box, drawn = rows.iloc[0], rows.iloc[1:]
    assert [box.q1, box.q3, box.upper] == pytest.approx([q1, q3, many.u.drop(strays.index).max()])
    assert set(drawn.outlier) < set(strays)
    assert (drawn["count"].sum(), drawn.outlier.max()) == (len(strays), strays.max())


@pytest.mark.parametrize(("error", "level"), [("ci", 0.95), ("ci90", 0.9), ("ci99", 0.99)])
def test_confidence_intervals_of_groups_of_any_size(local, error, level):
    sizes = [1, 2, 3, 4, 9, 30, 61, 62, 63, 500]
    table = pd.DataFrame({"size": np.repeat(sizes, sizes)})
    table["u"] = np.random.default_rng(0).normal(size=len(table)).round(6)
    arguments = {"value": "u", "category": "size", "error": error}
    rows = frame_of(local.draw(local.load({"things": table}), "interval", arguments))
    own = table.groupby("size").u
    expected = pd.DataFrame(stats.t.interval(level, own.count() - 1, own.mean(), own.sem())).T
    assert_same_rows(rows[["lower", "upper"]], expected, ordered=True)


def test_a_constant_column_has_no_correlation_and_no_line(local):
    package = local.load({"things": SMALL.assign(u=0.1)})
    rows = frame_of(local.draw(package, "correlation", {"columns": ["u", "v"]}))
    assert list(rows.correlation.isna()) == [True, True, True, False]
    drawn = local.draw(package, "scatter", {"x": "u", "y": "v", "fit": True})
    assert "No line" in notes(drawn)
    assert "0.1" in texts(drawn["arguments"]["spec"])
