"""A small, made-up shop: four related tables and three of their own, from seeded generators."""

import csv
import datetime as dt
import json
import random
from pathlib import Path
from typing import Any

Row = dict[str, Any]

_COUNTRIES = {"Germany": 9, "France": 7, "Japan": 6, "Brazil": 4, "Kenya": 2, "Chile": 2}
_PRODUCTS = {
    "Tea": {"Sencha": 14.5, "Assam": 9.0, "Oolong": 18.0, "Rooibos": 7.5},
    "Coffee": {"Espresso blend": 16.0, "Filter roast": 13.5, "Decaf": 12.0},
    "Cups": {"Stoneware mug": 19.0, "Glass cup": 11.0},
    "Kettles": {"Gooseneck kettle": 64.0, "Stovetop kettle": 42.0},
}
_KEYS = {
    "orders": {"customer_id": "customers"},
    "items": {"order_id": "orders", "product_id": "products"},
}
_STEPS = {"landing": 1, "browse": 0.7, "basket": 0.5, "checkout": 0.65, "purchase": 0.8}
_TASKS = {
    "Find premises": ("Operations", 0, 45),
    "Sign lease": ("Operations", 45, 12),
    "Design interior": ("Design", 50, 35),
    "Fit out": ("Operations", 85, 70),
    "Brand signage": ("Design", 110, 30),
    "Hire staff": ("People", 100, 50),
    "Train staff": ("People", 150, 21),
    "Opening week": ("Operations", 171, 7),
}
_LEDGER = {
    "Takings": 84_000,
    "Returns": -6_200,
    "Stock": -31_500,
    "Gross profit": 46_300,
    "Wages": -22_800,
    "Rent": -9_600,
    "Grants": 3_000,
}
_OPENING = dt.date(2023, 1, 1)
_DAYS = 1096


def write_demo(folder: Path) -> Path:
    """Write the tables as CSV files with a descriptor, and return the folder."""
    tables = _tables(random.Random(7)) | _side_tables(random.Random(11))
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    descriptor = {"name": "demo", "resources": [_resource(name) for name in tables]}
    (folder / "datapackage.json").write_text(json.dumps(descriptor), encoding="utf-8")
    return folder


def _resource(name: str) -> Row:
    keys = [
        {"fields": [field], "reference": {"resource": target, "fields": ["id"]}}
        for field, target in _KEYS.get(name, {}).items()
    ]
    return {"name": name, "path": f"{name}.csv", "schema": {"foreignKeys": keys}}


def _tables(rng: random.Random) -> dict[str, list[Row]]:
    listed = ((n, kind, price) for kind, names in _PRODUCTS.items() for n, price in names.items())
    products: list[Row] = [
        {"id": number, "name": name, "category": category, "price": price}
        for number, (name, category, price) in enumerate(listed, 1)
    ]
    customers = [_customer(rng, number) for number in range(1, 401)]
    orders: list[Row] = []
    items: list[Row] = []
    for number in range(1, 3001):
        customer = rng.choice(customers)
        first = (customer["joined"] - _OPENING).days
        basket = [(p, rng.choice((1, 1, 1, 2, 3))) for p in rng.sample(products, rng.randint(1, 4))]
        items += [{"order_id": number, "product_id": p["id"], "quantity": n} for p, n in basket]
        amount = round(sum(p["price"] * n for p, n in basket) * rng.uniform(0.85, 1), 2)
        days = round(rng.lognormvariate(0.9 + amount / 500, 0.35), 1)
        orders.append(
            {
                "id": number,
                "customer_id": customer["id"],
                "ordered": _OPENING + dt.timedelta(days=rng.randrange(first, _DAYS)),
                "channel": rng.choices(("web", "store", "app"), (5, 3, 2))[0],
                "status": rng.choices(("paid", "refunded", "cancelled"), (45, 3, 2))[0],
                "amount": amount,
                "delivery_days": days if rng.random() > 0.02 else None,
            }
        )
    return {"customers": customers, "products": products, "orders": orders, "items": items}


def _side_tables(rng: random.Random) -> dict[str, list[Row]]:
    """A week of the web shop's event log, the plan for a new branch, and a profit statement."""
    visits: list[Row] = []
    for visitor in range(1, 501):
        moment = dt.datetime(2025, 12, 1, 8) + dt.timedelta(
            days=rng.randrange(7), minutes=int(rng.triangular(0, 900, 660))
        )
        device = rng.choices(("phone", "laptop"), (3, 2))[0]
        for step, chance in _STEPS.items():
            if rng.random() > chance:
                break
            visits.append({"visitor_id": visitor, "device": device, "step": step, "seen": moment})
            moment += dt.timedelta(seconds=rng.randint(20, 400))
    start = dt.date(2025, 1, 6)
    tasks: list[Row] = [
        {
            "task": task,
            "team": team,
            "started": start + dt.timedelta(days=day),
            "finished": start + dt.timedelta(days=day + length),
        }
        for task, (team, day, length) in _TASKS.items()
    ]
    ledger: list[Row] = [{"entry": entry, "euros": euros} for entry, euros in _LEDGER.items()]
    return {"visits": visits, "tasks": tasks, "ledger": ledger}


def _customer(rng: random.Random, number: int) -> Row:
    plan = rng.choices(("basic", "plus"), (3, 2))[0]
    lifetime, watched = rng.expovariate(1 / (18 if plan == "basic" else 40)), rng.uniform(6, 36)
    return {
        "id": number,
        "country": rng.choices(list(_COUNTRIES), list(_COUNTRIES.values()))[0],
        "plan": plan,
        "age": max(18, round(rng.gauss(41, 13))),
        "joined": _OPENING + dt.timedelta(days=int(rng.triangular(0, _DAYS - 60, 0))),
        "months_subscribed": round(min(lifetime, watched), 1),
        "churned": lifetime < watched,
    }
