"""Keys, cubes and profiles are true to the data."""

import json

import pytest

from chartq_core.data.roles import natural_order

BUYERS = "id,name\n1,Ann\n2,Bo\n3,Cy\n"


def keys(loaded):
    return {
        (table.name, *key.fields, key.target, *key.target_fields)
        for table in loaded.tables.values()
        for key in table.foreign_keys
    }


def declaring(buyers, orders, field="who"):
    key = {"fields": field, "reference": {"resource": "buyers", "fields": "id"}}
    resources = [
        {"name": "orders", "path": "orders.csv", "schema": {"foreignKeys": [key]}},
        {"name": "buyers", "path": "buyers.csv"},
    ]
    descriptor = json.dumps({"resources": resources})
    return {"datapackage.json": descriptor, "buyers.csv": buyers, "orders.csv": orders}


@pytest.mark.parametrize("name", ["buyer_id", "BuyerID", "first_buyer_id", "buyer"])
def test_names_and_values_together_give_a_key(read, name):
    loaded = read({"buyers.csv": BUYERS, "orders.csv": f"id,{name}\n1,1.0\n2,1.0\n3,3.0\n"})
    assert keys(loaded) == {("orders", name, "buyers", "id")}
    assert loaded.tables["orders"].column(name).role == "identifier"
    assert "Inferred" in loaded.notes


@pytest.mark.parametrize(
    "orders",
    ["id,quantity\n1,1\n2,1\n3,3\n", "id,buyer_id\n1,7\n2,8\n3,1\n", BUYERS],
    ids=["values alone", "names alone", "more of the same list"],
)
def test_one_of_them_is_not_enough(read, orders):
    assert not keys(read({"buyers.csv": BUYERS, "orders.csv": orders}))


def test_a_shared_key_points_to_its_owner(read):
    files = {
        "reviews.csv": "product_id,stars\nA,5\nB,4\n",
        "products.csv": "product_id,cost\nA,1\nB,2\n",
    }
    assert keys(read(files)) == {("reviews", "product_id", "products", "product_id")}


def test_a_target_that_repeats_is_many_to_many(read):
    loaded = read(declaring(BUYERS + "3,Di\n", "who,n\n3,1\n9,1\n"))
    assert not loaded.table.foreign_keys[0].unique
    assert "many-to-many" in loaded.notes
    assert 'In 1 row, "who" matches nothing' in loaded.notes


def test_the_sides_of_a_key_get_comparable_types(read):
    loaded = read(declaring(BUYERS + "X4,Di\n", "who,n\n1.0,1\n2.0,1\n"))
    assert loaded.values(0) == ["1", "2"]
    assert read(declaring(BUYERS, "who,n\n,1\n")).types == ["integer", "integer"]


def test_a_key_on_a_missing_column_is_left_out(read):
    loaded = read(declaring(BUYERS, "who,n\n1,1\n", field="nobody"))
    assert not keys(loaded)
    assert '"nobody"' in loaded.notes


def test_a_cube_keeps_its_totals_and_its_additivity_is_checked(read):
    cube = {
        "name": "cube",
        "path": "cube.csv",
        "udi:cube": True,
        "udi:dimensions": ["site", "size"],
    }
    cube["udi:measures"] = ["visits", "people", "mean_age"]
    rows = "site,size,visits,people,mean_age\nA,,4,3,30\nB,,6,3,40\n,1,10,5,36\n,,10,5,36\n"
    descriptor = json.dumps({"resources": [cube, {"name": "buyers", "path": "buyers.csv"}]})
    loaded = read({"datapackage.json": descriptor, "cube.csv": rows, "buyers.csv": BUYERS})
    assert (loaded.table.rows, loaded.table.cube.additive) == (4, ("visits",))
    assert loaded.tables["buyers"].cube is None
    assert '"people" is never summed' in loaded.notes


def test_profiles(read):
    months = ["Mar", "Jan", "Feb"]
    lines = [
        f"{i},{2020 + i % 3},{months[i % 3]},{'ab'[i % 4 > 0]},{i / 4},{10000 + i % 2},"
        f"{i % 2 == 0},a remark of some length {i},k{i % 1000}x"
        for i in range(1500)
    ]
    table = read("\n".join(["id,year,month,kind,mass,zip,ok,remark,label", *lines])).table
    assert [column.role for column in table.columns[:-1]] == [
        *("identifier", "ordered", "ordered", "category", "measure", "category", "category", "text")
    ]
    listed = {column.name: column.values for column in table.columns if column.complete}
    assert len(listed.pop("label")) == 1000
    assert listed == {
        **{"year": (2020, 2021, 2022), "month": ("Jan", "Feb", "Mar"), "kind": ("b", "a")},
        **{"zip": ("10000", "10001"), "ok": (False, True)},
    }
    mass = table.column("mass")
    assert (mass.minimum, mass.maximum, mass.distinct, mass.missing) == (0, 374.75, 1500, 0)


def test_long_values_do_not_swell_the_manifest(read):
    package = read("k,text\n" + "".join(f"a,{'word ' * 300}{i}\n" for i in range(900))).package
    assert not package.catalog.tables[0].column("text").complete
    assert (package.folder / "datapackage.json").stat().st_size < 100_000


@pytest.mark.parametrize(
    "ordered",
    [
        ["Mon", "Wed", "Sunday"],
        ["W2", "W10"],
        ["Q4 2023", "Q1 2024"],
        ["Dec-23", "Jan-24"],
        ["Under 18", "18-24", "25 to 64", "65+"],
        ["Low", "Medium", "High"],
    ],
)
def test_natural_orders(ordered):
    assert natural_order(ordered[::-1]) == ordered
