"""Seeded random packages, with odd names and nulls, under random filters and joins."""

import random
from itertools import pairwise

import pandas as pd
import pytest

from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of, keys

NAMES = [
    "net.eur",
    "mass[kg]",
    "owner's share",
    'Size 12"',
    "a\\b",
    "count",
    "select",
    "value",
    "地区",
]
PARENTS = {"a": [], "d": [], "b": ["a"], "c": ["b", "d"], "e": ["b"]}
AGGREGATES = {"count": "count", "sum": "sum", "distinct": "nunique", "mean": "mean"}
AGGREGATES |= {"median": "median", "min": "min", "max": "max"}


class Shop:
    """Five tables: a <- b <- c -> d and b <- e. Each has a `label` and a `number`."""

    def __init__(self, rng):
        self.rng = rng
        self.label, self.number = rng.sample(NAMES, 2)
        self.tables = {}
        for name, parents in PARENTS.items():
            size = rng.randint(4, 12)
            columns = {
                "id": range(size),
                "label": ["p", "q", *rng.choices(["p", "q", "r's", None], k=size - 2)],
                "number": [1, *rng.choices([-2.5, 0, 1, 1, 7, None], k=size - 1)],
            }
            for parent in parents:
                # The last two choices point to nothing.
                choices = [*self.tables[parent].id[1:], 99, None]
                columns[f"{parent}_id"] = pd.array([1, *rng.choices(choices, k=size - 1)], "Int64")
            self.tables[name] = pd.DataFrame(columns)

    def load(self, local):
        named = {"label": self.label, "number": self.number}
        links = {t: keys(*(([f"{p}_id"], p, ["id"]) for p in ps)) for t, ps in PARENTS.items()}
        return local.load({t: f.rename(columns=named) for t, f in self.tables.items()}, links)

    def random_filter(self):
        rng = self.rng
        given = {"entity": rng.choice(list(PARENTS)), "exclude": rng.random() < 0.3}
        if rng.random() < 0.3:
            match = rng.choice(["any", "all", "none"])
            given["scope"] = {"entity": rng.choice(list(PARENTS)), "match": match}
        if rng.random() < 0.6:
            values = rng.sample(["p", "q", None], rng.randint(1, 2))
            return given | {"field": self.label, "filterType": "point", "pointValues": values}
        span = {"min": rng.choice([0, 1, 9]), "minExclusive": rng.random() < 0.5}
        return given | {"field": self.number, "filterType": "interval", "intervalRange": span}

    def joined(self, path, how):
        """The tables along a path, side by side, with each column prefixed by its table."""
        rows = self.tables[path[0]].add_prefix(f"{path[0]}.")
        for near, far in pairwise(path):
            up = far in PARENTS[near]
            left, right = (
                (f"{near}.{far}_id", f"{far}.id") if up else (f"{near}.id", f"{far}.{near}_id")
            )
            other = self.tables[far].add_prefix(f"{far}.").dropna(subset=right)
            rows = rows.astype({left: "Int64"}).merge(other, how, left_on=left, right_on=right)
        return rows

    def passes(self, given):
        """The ids of the subjects that a scoped filter keeps."""
        subject = given["scope"]["entity"]
        rows = self.joined(path_between(subject, given["entity"]), "inner")
        hits = matches(given, rows, given["entity"]).groupby(rows[f"{subject}.id"])
        ids = self.tables[subject].id
        some, every = (set(found.index[found]) for found in (hits.any(), hits.all()))
        return {"any": some, "all": every, "none": set(ids) - some}[given["scope"]["match"]]


def path_between(start, end, seen=()):
    if start == end:
        return [start]
    near = [*PARENTS[start], *(table for table, parents in PARENTS.items() if start in parents)]
    paths = (path_between(table, end, (*seen, start)) for table in near if table not in seen)
    return next(([start, *path] for path in paths if path), None)


def matches(given, rows, table):
    if given["filterType"] == "point":
        labels = rows[f"{table}.label"]
        found = labels.isin([v for v in given["pointValues"] if v])
        found |= labels.isna() & (None in given["pointValues"])
    else:
        numbers, span = rows[f"{table}.number"], given["intervalRange"]
        found = numbers > span["min"] if span["minExclusive"] else numbers >= span["min"]
    return found != given["exclude"]


def expected_rows(shop, table, far, aggregate, filters):
    """Join first, without filters. Then keep the joined rows on which every filter holds."""
    path = path_between(table, far)
    rows = shop.joined(path, "left")
    waiting, reached = list(path), set(path)
    while waiting:
        child = waiting.pop()
        for parent in set(PARENTS[child]) - reached:
            other = shop.tables[parent].add_prefix(f"{parent}.")
            rows = rows.merge(
                other, "left", left_on=f"{child}.{parent}_id", right_on=f"{parent}.id"
            )
            reached.add(parent)
            waiting.append(parent)
    for given in filters:
        if "scope" in given and given["scope"]["entity"] in reached:
            rows = rows[rows[f"{given['scope']['entity']}.id"].isin(shop.passes(given))]
        elif "scope" not in given and given["entity"] in reached:
            rows = rows[matches(given, rows, given["entity"])]
    rows = rows.assign(group=rows[f"{far}.label"].fillna("(missing)"))
    groups = rows.drop_duplicates([f"{table}.id", "group"]).groupby("group")[f"{table}.number"]
    if aggregate is None:
        return groups.size().reset_index()
    found = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(AGGREGATES[aggregate])
    return found.reset_index()


@pytest.mark.parametrize("seed", range(12))
def test_bars_agree_with_pandas(local, seed):
    rng = random.Random(seed)
    shop = Shop(rng)
    package = shop.load(local)
    for _ in range(25):
        table, far = rng.choices(list(PARENTS), k=2)
        aggregate = rng.choice([None, *AGGREGATES])
        filters = [shop.random_filter() for _ in range(rng.randint(0, 2))]
        arguments = {
            "table": table,
            "category": shop.label if far == table else f"{far}.{shop.label}",
            "value": aggregate and shop.number,
            "aggregate": aggregate,
        }
        chart = local.draw(package, "bar", arguments, filters=filters)
        print(arguments, filters)
        assert_same_rows(frame_of(chart), expected_rows(shop, table, far, aggregate, filters))
