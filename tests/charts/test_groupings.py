"""Named groups and cuts, on seeded tables, against pandas."""

import numpy as np
import pandas as pd
import pytest

from chartq_core.errors import Invalid
from tests.support.local import keys, pairs

VALUES = ["a", "it's", 'say "hi"', "东区", "Other", "f"]


def people(rng):
    kinds = rng.choice(np.array([*VALUES, None], dtype=object), 80)
    kinds[: len(VALUES)] = VALUES
    sizes = rng.choice([*np.arange(-3, 3, 0.5), np.nan], 80)
    return pd.DataFrame({"id": range(80), "kind": kinds, "size": sizes})


def counts(local, package, category, grouping):
    arguments = {"table": "people", "category": category, "grouping": grouping}
    return pairs(local.draw(package, "bar", arguments))


@pytest.mark.parametrize("seed", range(6))
def test_a_value_equal_to_a_cut_goes_up(local, seed):
    rng = np.random.default_rng(seed)
    table = people(rng)
    cuts = sorted(rng.choice(np.arange(-3, 3, 0.5), rng.integers(1, 10), replace=False).tolist())
    bins = pd.cut(table["size"], [-np.inf, *cuts, np.inf], right=False)
    expected = [n for n in bins.value_counts(sort=False, dropna=False) if n]
    drawn = counts(local, local.load({"people": table}), "size", {"cuts": cuts})
    assert list(drawn.values()) == expected


@pytest.mark.parametrize("seed", range(6))
def test_each_row_is_in_the_first_group_that_any_of_its_values_matches(local, seed):
    rng = np.random.default_rng(seed)
    table = people(rng)
    tags = people(rng).assign(person=rng.integers(0, 60, 80))
    package = local.load(
        {"people": table, "tags": tags}, {"tags": keys((["person"], "people", ["id"]))}
    )
    order = rng.permutation(VALUES).tolist()
    groups = {"first": order[:2], "second": order[2:3]}
    grouping = {"groups": [{"label": k, "values": v} for k, v in groups.items()]}

    def label(values):
        return next((name for name, own in groups.items() if set(own) & set(values)), "Other")

    for field, held in (
        ("kind", [[kind] for kind in table.kind]),
        ("tags.kind", [tags.kind[tags.person == person] for person in table.id]),
    ):
        expected = pd.Series(map(label, held)).value_counts().to_dict()
        assert counts(local, package, field, grouping) == expected


@pytest.mark.parametrize(
    ("field", "grouping", "message"),
    [
        ("size", {"cuts": [2, 1]}, "ascend"),
        ("size", {"cuts": list(range(10))}, "at most 9"),
        ("kind", {"cuts": [1]}, "not quantities"),
        ("kind", {"groups": [{"label": "x", "values": ["zz"]}]}, "zz"),
        ("kind", {"groups": [{"label": n, "values": ["a"]} for n in "xy"]}, "two groups"),
    ],
)
def test_a_faulty_grouping_is_refused(local, field, grouping, message):
    package = local.load({"people": people(np.random.default_rng(0))})
    with pytest.raises(Invalid, match=message):
        counts(local, package, field, grouping)
