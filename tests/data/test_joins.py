"""Related tables: nothing is counted twice, and nothing is lost."""

import pytest

from chartq_core.errors import Invalid
from tests.support.local import frame_of, keys, pairs

SHOP = {
    "buyers": "id,name,age\n1,Oak,30\n2,Elm,50\n3,Fir,70\n",
    "orders": "id,buyer_id,name,amount\n1,1,web,50\n2,1,web,50\n3,2,store,5\n4,,web,7\n",
    "items": "order_id,product_id\n1,1\n1,1\n1,2\n2,3\n3,3\n",
    "products": "id,name,kind\n1,Sencha,Tea\n2,Assam,Tea\n3,Mug,Cups\n",
    "payments": "order_id,method\n1,card\n1,card\n2,cash\n",
}
SHOP_KEYS = {
    "orders": keys((["buyer_id"], "buyers", ["id"])),
    "items": keys((["order_id"], "orders", ["id"]), (["product_id"], "products", ["id"])),
    "payments": keys((["order_id"], "orders", ["id"])),
}


@pytest.fixture(scope="module")
def bars(local):
    package = local.load(SHOP, SHOP_KEYS)
    return lambda filters=(), **arguments: local.draw(package, "bar", arguments, filters=filters)


@pytest.fixture(scope="module")
def flights(local):
    tables = {
        "airports": "id,city,height\n1,Lima,30\n2,Quito,2400\n3,Cusco,3300\n",
        "flights": "origin_id,destination_id,delay\n1,2,10\n1,2,20\n2,1,5\n1,3,1\n",
    }
    both = keys((["origin_id"], "airports", ["id"]), (["destination_id"], "airports", ["id"]))
    return local.load(tables, {"flights": both})


def only(entity, field, *values, **more):
    return {"entity": entity, "field": field, "filterType": "point", "pointValues": values} | more


def test_an_order_counts_once_however_many_items_and_payments_it_has(bars):
    chart = bars(table="orders", category="products.kind", color="payments.method", value="amount")
    assert set(frame_of(chart).itertuples(index=False, name=None)) == {
        ("Tea", "card", 50),
        ("Cups", "cash", 50),
        ("Cups", "(missing)", 5),
        ("(missing)", "(missing)", 7),
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            {"table": "buyers", "category": "orders.name"},
            {"web": 1, "store": 1, "(missing)": 1},
        ),
        (
            {"table": "orders", "category": "buyers.name", "value": "amount"},
            {"Oak": 100, "Elm": 5, "(missing)": 7},
        ),
        (
            {"table": "buyers", "category": "name", "value": "orders.amount"},
            {"Oak": 100, "Elm": 5, "(missing)": 7},
        ),
        (
            {"table": "items", "category": "products.kind", "value": "orders.amount"},
            {"Tea": 50, "Cups": 55},
        ),
        (
            {"table": "products", "category": "kind", "value": "buyers.age", "aggregate": "mean"},
            {"Tea": 30, "Cups": 40},
        ),
        (
            {"table": "orders", "category": "products.name", "value": "amount", "top": 1},
            {"Mug": 55, "Other": 57},
        ),
    ],
)
def test_each_measured_row_counts_once_in_each_group(bars, arguments, expected):
    assert pairs(bars(**arguments)) == expected


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ([only("products", "kind", "Tea")], {"Tea": 50}),
        ([only("products", "kind", "Tea", exclude=True)], {"Cups": 55, "(missing)": 7}),
        ([only("products", "kind", None)], {"(missing)": 7}),
        ([only("buyers", "name", "Oak")], {"Tea": 50, "Cups": 50}),
        ([only("orders", "buyers.name", "Elm", None)], {"Cups": 5, "(missing)": 7}),
        ([only("products", "kind", "Tea", scope={"entity": "buyers"})], {"Tea": 50, "Cups": 50}),
        (
            [only("products", "kind", "Tea", scope={"entity": "orders", "match": "none"})],
            {"Cups": 55, "(missing)": 7},
        ),
        (
            [only("products", "kind", "Cups", scope={"entity": "buyers", "match": "all"})],
            {"Cups": 5},
        ),
    ],
)
def test_filters_reach_a_chart_along_its_joins(bars, filters, expected):
    chart = bars(filters, table="orders", category="products.kind", value="amount")
    assert pairs(chart) == expected


def test_a_filter_on_a_parent_keeps_those_without_children(bars):
    chart = bars([only("buyers", "name", "Fir", "Elm")], table="buyers", category="orders.name")
    assert pairs(chart) == {"store": 1, "(missing)": 1}


def test_two_paths_are_never_a_guess(local, flights):
    with pytest.raises(Invalid, match=r'"origin_id", "destination_id"'):
        local.draw(flights, "bar", {"table": "flights", "category": "airports.city"})
    routes = {"table": "flights", "category": "origin_id.city", "color": "destination_id.city"}
    chart = local.draw(flights, "bar", routes | {"value": "delay"})
    assert frame_of(chart).values.tolist() == [
        ["Lima", "Cusco", 1],
        ["Lima", "Quito", 30],
        ["Quito", "Lima", 5],
    ]
    assert chart["arguments"]["title"] == "Total delay by origin city and destination city"
    arrivals = {"table": "airports", "category": "city", "value": "destination_id.delay"}
    assert pairs(local.draw(flights, "bar", arrivals)) == {"Quito": 30, "Lima": 5, "Cusco": 1}


def test_one_of_two_keys_can_be_filtered(local, flights):
    from_lima = [only("flights", "origin_id.city", "Lima")]
    chart = local.draw(flights, "kpi", {"table": "flights"}, filters=from_lima)
    assert frame_of(chart).iloc[0, 0] == 3


def test_a_composite_key_joins_on_all_its_columns(local):
    tables = {
        "periods": "y,m,label\n1,1,a\n1,2,b\n2,1,c\n2,,d\n",
        "sales": "y,m,n\n1,1,2\n1,2,4\n2,1,8\n2,,16\n",
    }
    package = local.load(tables, {"sales": keys((["y", "m"], "periods", ["y", "m"]))})
    by_label = {"table": "sales", "category": "periods.label", "value": "n"}
    assert pairs(local.draw(package, "bar", by_label)) == {"a": 2, "b": 4, "c": 8, "(missing)": 16}
    some = [only("periods", "label", "b", "d")]
    assert frame_of(local.draw(package, "kpi", {"table": "sales"}, filters=some)).iloc[0, 0] == 1


def test_a_table_may_point_to_itself(local):
    staff = "id,boss_id,role,pay\n1,,head,9\n2,1,lead,5\n3,2,clerk,2\n4,2,clerk,2\n"
    package = local.load({"staff": staff}, {"staff": keys((["boss_id"], "staff", ["id"]))})
    by_boss = {"category": "boss_id.role", "value": "pay"}
    assert pairs(local.draw(package, "bar", by_boss)) == {"(missing)": 9, "head": 5, "lead": 4}
    clerks = [only("staff", "role", "clerk")]
    assert pairs(local.draw(package, "bar", by_boss, filters=clerks)) == {"lead": 4}


def test_a_key_whose_target_is_not_unique_joins_as_many_to_many(local):
    tables = {"tags": "code,tag\nx,red\nx,red\nx,big\n", "sales": "code,n\nx,5\nx,5\n"}
    package = local.load(tables, {"sales": keys((["code"], "tags", ["code"]))})
    chart = local.draw(package, "bar", {"table": "sales", "category": "tags.tag", "value": "n"})
    assert pairs(chart) == {"red": 10, "big": 10}


def test_tables_may_be_named_like_the_querys_own_stages(local):
    tables = {"source": "id,row_id,value\n1,a,3\n2,a,4\n", "grouped": "k,category\n1,x\n1,x\n2,x\n"}
    package = local.load(tables, {"grouped": keys((["k"], "source", ["id"]))})
    arguments = {"table": "source", "category": "grouped.category", "value": "value"}
    assert pairs(local.draw(package, "bar", arguments)) == {"x": 7}
