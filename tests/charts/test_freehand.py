"""A planner's own SQL and spec."""

import pytest

from chartq.runner import Runner
from chartq_core.charts.images import svg
from chartq_core.errors import Invalid
from chartq_core.settings import Settings
from tests.support.local import Local, pairs
from tests.support.model_server import call
from tests.support.pictures import marks, texts

X, Y = {"field": "k", "type": "nominal"}, {"field": "n", "type": "quantitative"}
BARS = {"mark": "bar", "encoding": {"x": X, "y": Y}}
COUNTS = "SELECT channel AS k, count(*) AS n FROM orders GROUP BY 1"
JAPAN = {"entity": "customers", "field": "country", "filterType": "point", "pointValues": ["Japan"]}


@pytest.fixture
def draw(local, demo):
    return lambda sql, spec=BARS, **request: local.draw(
        demo, "freehand", {"sql": sql, "spec": spec}, **request
    )


def refusal(draw, *arguments):
    with pytest.raises(Invalid) as refused:
        draw(*arguments)
    return refused.value.code


@pytest.mark.parametrize(
    "sql",
    [
        COUNTS,
        f"{COUNTS}; -- done",
        "FROM Orders SELECT orders.channel AS k, sum(1) AS n GROUP BY ALL",
        "WITH o AS (SELECT * FROM orders) SELECT channel k, count(*) n FROM o GROUP BY k",
        "SELECT DISTINCT channel k, (SELECT count(*) FROM orders WHERE channel = o.channel) n"
        " FROM orders o",
        "SELECT channel k, sum(CASE WHEN amount > 0 THEN 1 ELSE 0 END) n FROM orders GROUP BY 1",
        "SELECT DISTINCT channel k, count(*) OVER (PARTITION BY channel) n FROM orders",
        "SELECT k, coalesce(count(id), 0) n FROM (SELECT channel k, id FROM orders) GROUP BY 1",
        "SELECT channel k, count(*) n FROM orders o JOIN customers c ON c.id = customer_id"
        " GROUP BY 1",
        " UNION ALL ".join(
            f"SELECT '{name}' AS k, count(*) AS n FROM orders WHERE channel = '{name}'"
            for name in ("web", "store", "app")
        ),
    ],
)
def test_every_table_in_the_query_is_filtered(draw, demo_frames, sql):
    orders, customers = demo_frames["orders"], demo_frames["customers"]
    japanese = orders[orders.customer_id.isin(customers.query("country == 'Japan'").id)]
    chart = draw(sql, filters=[JAPAN])
    assert pairs(chart) == japanese.channel.value_counts().to_dict()
    assert marks(svg(chart["arguments"]["spec"]))["rect"] == 3
    assert chart["meta"]["tool_args"] == {"sql": sql, "spec": BARS}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM (VALUES ('web', 5)) t(k, n)",
        "SELECT 'web' AS k, 152 AS n",
        "SELECT channel AS k, 152 AS n FROM orders GROUP BY 1",
        f"{COUNTS} UNION ALL SELECT 'fax', 40",
        "SELECT channel k, max(CASE channel WHEN 'web' THEN 152 ELSE 68 END) n"
        " FROM orders GROUP BY 1",
        "SELECT channel AS k, count(*) * 0 + 152 AS n FROM orders GROUP BY 1",
        "SELECT unnest(['a', 'b']) AS k, unnest([152, 68]) AS n FROM orders LIMIT 2",
        "WITH t AS (SELECT 152 AS v) SELECT channel AS k, max(v) AS n FROM orders, t GROUP BY 1",
        "SELECT channel AS k, CAST('152' AS INT) AS n FROM orders GROUP BY 1",
        "SELECT channel AS k, (SELECT 152) AS n FROM orders GROUP BY 1",
    ],
)
def test_typed_figures_are_refused(draw, sql):
    assert refusal(draw, sql) == "typed_figure"


def test_nothing_but_the_packages_tables_can_be_read(draw, tmp_path):
    (canary := tmp_path / "canary.csv").write_text("k,n\nsecret,1\n")
    attempts = [
        f"SELECT * FROM read_csv('{canary}')",
        f"SELECT * FROM '{canary}'",
        f"SELECT content AS k, size AS n FROM read_text('{canary}')",
        f"COPY orders TO '{tmp_path}/out.csv'",
        f"{COUNTS}; DROP VIEW orders",
        "SELECT current_setting('allowed_paths') AS k, count(*) AS n FROM orders",
        "SELECT view_name AS k, 1 AS n FROM duckdb_views",
        "SELECT channel AS k, count(*) AS n FROM main.orders GROUP BY 1",
        "SELECT channel AS k, count(*) AS n FROM query_table('orders') GROUP BY 1",
        "SELECT stats(amount) AS k, count(*) AS n FROM orders GROUP BY 1",
        f"WITH customers AS (SELECT id, 'Japan' AS country FROM orders) {COUNTS}",
        "SELECT sql AS k, n FROM (WITH sqlite_master AS (FROM orders) SELECT count(*) n"
        " FROM sqlite_master), sqlite_master",
    ]
    codes = {refusal(draw, sql) for sql in attempts}
    assert codes <= {"invalid_sql", "unknown_table", "query_failed"}
    assert list(tmp_path.iterdir()) == [canary]


def test_a_sum_that_a_join_repeats_is_refused(draw, demo_frames):
    joins = "FROM orders o JOIN items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id"
    assert (
        refusal(draw, f"SELECT category k, sum(amount) n {joins} GROUP BY 1") == "double_counting"
    )
    chart = draw(f"SELECT category k, sum(quantity * price) n {joins} GROUP BY 1")
    items = demo_frames["items"].merge(demo_frames["products"], left_on="product_id", right_on="id")
    assert pairs(chart) == (items.quantity * items.price).groupby(items.category).sum().to_dict()


@pytest.mark.parametrize(
    "change",
    [
        {"data": {"values": [{"k": "a", "n": 1}]}},
        {"data": {"url": "rows.json"}},
        {"mark": "image"},
        {"mark": {"type": "bar", "href": "page.html"}},
        {"mark": {"type": "text", "text": "152"}},
        {"mark": {"type": "bar", "color": {"expr": "1"}}},
        {"mark": {"type": "bar", "fill": "url(#a)"}},
        {"transform": [{"calculate": "152", "as": "n"}]},
        {"params": []},
        {"colour": "red"},
        {"encoding": {"x": X, "y": {"datum": 152}}},
        {"encoding": {"x": X, "y": {"value": 152}}},
        {"encoding": {"x": X, "y": Y | {"aggregate": "sum"}}},
        {"encoding": {"x": X, "y": Y | {"axis": {"labelExpr": "1"}}}},
        {"encoding": {"x": X, "y": Y | {"format": '")+("'}}},
        {"encoding": {"x": X, "y": Y | {"legend": {"title": "no"}}}},
        {"encoding": {"x": X, "href": X}},
        {"encoding": {"x": X | {"type": "quantitative"}}},
        {"encoding": {"x": Y | {"type": "temporal"}}},
    ],
)
def test_a_spec_outside_the_subset_is_refused(draw, change):
    assert refusal(draw, COUNTS, BARS | change) == "invalid_spec"


def test_a_field_must_be_in_the_result(draw):
    assert refusal(draw, COUNTS.replace("AS n", "AS total")) == "unknown_field"


def test_layers_dates_and_odd_names_are_drawn(draw):
    sql = """SELECT date_trunc('month', ordered) AS "m[1]", avg(amount) AS "a.b"
             FROM orders WHERE year(ordered) = 2024 GROUP BY 1"""
    encoding = {"x": {"field": "m[1]"}, "y": {"field": "a.b", "title": 'a\\"b'}}
    layers = [{"mark": "line"}, {"mark": "point", "encoding": {"tooltip": [{"field": "m[1]"}]}}]
    spec = draw(sql, {"encoding": encoding, "layer": layers})["arguments"]["spec"]
    assert marks(svg(spec))["symbol"] == 12
    assert {"2024", 'a\\"b', "m[1]"} <= set(texts(spec))


def test_a_query_has_a_row_limit_and_a_time_limit(draw, local, demo):
    assert refusal(draw, "SELECT channel k, quantity n FROM orders, items") == "too_many_marks"
    hurried = Runner(Settings(storage=local.runner.runtime.store.root, query_timeout_s=0.2))
    endless = "SELECT 'a' k, sum(hash(a.id, b.id, c.id)) n FROM orders a, orders b, orders c"
    with pytest.raises(Invalid, match="CHARTQ_QUERY_TIMEOUT_S"):
        Local(hurried, None).draw(demo, "freehand", {"sql": endless, "spec": BARS})


def test_a_failure_goes_back_for_repair_at_most_twice(model_stack, model):
    bad, good = (call("freehand", sql=sql, spec=BARS) for sql in ("SELECT 'a' k, 5 n", COUNTS))
    repaired, hopeless = model.script(bad, bad, good), model.script(bad)
    assert model_stack.ask(repaired.question).json()[0]["meta"]["tool_used"] == "freehand"
    assert [o["name"] for o in model_stack.ask(hopeless.question).json()] == ["FreeTextExplain"]
    assert len(hopeless.requests) == 3


ITEMS = "orders o JOIN items i ON i.order_id = o.id"


@pytest.mark.parametrize(
    "sql",
    [
        f"WITH j AS (SELECT channel, amount FROM {ITEMS}) SELECT channel k, sum(amount) n FROM j"
        " GROUP BY 1",
        f"SELECT channel k, median(amount) n FROM {ITEMS} GROUP BY 1",
        f"SELECT channel k, count(o.id) n FROM {ITEMS} GROUP BY 1",
        "SELECT a.channel k, sum(a.amount) n FROM orders a JOIN orders b USING (customer_id)"
        " GROUP BY 1",
    ],
)
def test_repeated_rows_are_found_in_with_clauses_and_between_siblings(draw, sql):
    assert refusal(draw, sql) == "double_counting"


def test_rows_that_were_made_distinct_are_summed(draw, demo_frames):
    orders = demo_frames["orders"][lambda rows: rows.id.isin(demo_frames["items"].order_id)]
    chart = draw(
        f"WITH j AS (SELECT DISTINCT o.id, channel, amount FROM {ITEMS})"
        " SELECT channel k, sum(amount) n FROM j GROUP BY 1"
    )
    assert pairs(chart) == pytest.approx(orders.groupby("channel").amount.sum().to_dict())


def test_a_cube_is_read_one_marginal_at_a_time(local):
    hints = {"udi:cube": True, "udi:dimensions": ["k", "sex"], "udi:measures": ["n"]}
    cube = local.load({"c": "k,sex,n\nx,f,1\nx,m,2\nx,,3\n,,3\n"}, {"c": hints})

    def draw(where):
        sql = f"SELECT k, sum(n) n FROM c WHERE {where} GROUP BY 1"
        return local.draw(cube, "freehand", {"sql": sql, "spec": BARS})

    assert refusal(draw, "k IS NOT NULL") == "double_counting"
    assert pairs(draw("k IS NOT NULL AND sex IS NULL")) == {"x": 3}


def test_labels_keep_the_querys_order_or_their_own(draw, demo_frames):
    ranked = list(demo_frames["orders"].channel.value_counts().index)
    assert texts(draw(f"{COUNTS} ORDER BY n DESC")["arguments"]["spec"])[:3] == ranked
    days = draw("SELECT strftime(ordered, '%a') k, count(*) n FROM orders GROUP BY 1")
    assert texts(days["arguments"]["spec"])[:3] == ["Mon", "Tue", "Wed"]


def test_a_styled_line_over_years_is_drawn(draw):
    spec = {
        "title": {"text": "Orders", "subtitle": "All channels"},
        "width": "container",
        "mark": {"type": "line", "point": {"filled": True, "size": 60}},
        "encoding": {"x": Y | {"field": "year"}, "y": Y | {"axis": {"tickCount": 4}}},
    }
    chart = draw("SELECT year(ordered) AS year, count(*) n FROM orders GROUP BY 1", spec)
    shown = [text for text in texts(chart["arguments"]["spec"]) if text]
    assert shown[:4] == ["2023", "2024", "2025", "year"]
    assert "All channels" in shown
