"""Filter operations, through the real processes."""

import pytest

from tests.support.local import echoed, pairs
from tests.support.model_server import call

COUNTS = call("bar", table="orders", category="channel")


def point(field, *values, entity="orders", **more):
    return {"entity": entity, "field": field, "filterType": "point", "pointValues": values} | more


def interval(field, entity="orders", **span):
    return {"entity": entity, "field": field, "filterType": "interval", "intervalRange": span}


def operations(*listed):
    return call("ApplyFilterOperations", operations=listed)


def add(*filters):
    return operations(*({"op": "add", "filter": given} for given in filters))


def active(outcome):
    return [(f["id"], f["field"]) for f in outcome["arguments"]["filters"]]


PAID = point("status", "paid", id="f1")
HOST = point("country", "Japan", entity="customers", id="h", origin="host")


def test_a_filter_and_a_chart_take_one_call_and_the_filter_comes_first(
    model_stack, model, demo_frames
):
    script = model.script([COUNTS, add(interval("amount", min="100", minExclusive=True))])
    job = model_stack.job(model_stack.start(script.question, filters=[PAID]))

    change, chart = job["outcomes"]
    assert job["orchestrator_choice"] == "both"
    assert active(change) == [("f1", "status"), ("f2", "amount")]
    assert change["arguments"]["filter"]["intervalRange"]["min"] == 100
    orders = demo_frames["orders"].query("status == 'paid' and amount > 100")
    assert pairs(chart) == orders.channel.value_counts().to_dict()
    assert "Filtered: status is paid; amount is above 100." in chart["arguments"]["notes"]
    assert len(script.requests) == 1
    assert '\\"pointValues\\":[\\"paid\\"]' in script.said()


def test_each_operation_is_an_outcome_with_the_set_after_it(model_stack, model):
    script = model.script(
        operations(
            {"op": "add", "filter": point("channel", "web", origin="host")},
            {"op": "modify", "id": "f1", "filter": interval("amount", max=50)},
            {"op": "remove", "id": "f2"},
            {"op": "clear"},
        )
    )
    job = model_stack.job(model_stack.start(script.question, filters=[HOST, PAID]))

    assert job["orchestrator_choice"] == "get-subset-of-data"
    assert [o["arguments"]["op"] for o in job["outcomes"]] == ["add", "modify", "remove", "clear"]
    assert [active(outcome) for outcome in job["outcomes"]] == [
        [("h", "country"), ("f1", "status"), ("f2", "channel")],
        [("h", "country"), ("f1", "amount"), ("f2", "channel")],
        [("h", "country"), ("f1", "amount")],
        [("h", "country")],
    ]
    assert job["outcomes"][0]["arguments"]["filter"]["origin"] == "chat"


def test_a_rejected_set_is_retried_with_every_rejection(model_stack, model, demo_frames):
    script = model.script(
        [add(point("state", "paid")), COUNTS],
        add(point("status", "Refund")),
        [add(point("status", "refunded")), COUNTS],
    )
    _, chart = model_stack.ask(script.question).json()

    refunded = demo_frames["orders"].query("status == 'refunded'")
    assert pairs(chart) == refunded.channel.value_counts().to_dict()
    first, second = script.answers(2)
    assert 'It offers "status"' in first
    assert 'The nearest values are "refunded"' in second


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        (add(point("channel", "web", "fax")), 'no value "fax"'),
        (add(point("id", 99999)), "no value 99999"),
        (add(interval("ordered", min="2031")), "runs from 2023-"),
        (add(point("status", "refunded")), "f1: status is paid"),
        (add(interval("amount")), "intervalRange"),
        (operations({"op": "remove", "id": "h"}), "set by the page"),
        (operations({"op": "modify", "id": "h", "filter": point("channel", "web")}), "by the page"),
        (operations({"op": "remove", "id": "f9"}), 'The active ones are "h", "f1"'),
    ],
)
def test_after_three_attempts_nothing_is_filtered_or_drawn(model_stack, model, wrong, named):
    script = model.script([wrong, COUNTS])
    [outcome] = model_stack.ask(script.question, filters=[HOST, PAID]).json()

    assert outcome["name"] == "FreeTextExplain"
    assert named in outcome["arguments"]["text"][0]
    assert len(script.requests) == 3


def test_the_history_is_no_substitute_for_the_active_filters(model_stack, model, demo_frames):
    first = model.script(add(point("status", "paid")))
    history = echoed(first.question, model_stack.ask(first.question).json())

    [chart] = model_stack.ask(model.script(COUNTS).question, history).json()
    assert pairs(chart) == demo_frames["orders"].channel.value_counts().to_dict()
    removal = model.script(operations({"op": "remove", "id": "f1"}))
    assert model_stack.ask(removal.question, history).json()[0]["name"] == "FreeTextExplain"


def test_a_filter_that_cannot_affect_a_chart_says_so(model_stack, model):
    script = model.script(call("bar", table="customers", category="plan"))
    [chart] = model_stack.ask(script.question, filters=[PAID]).json()
    assert sum(pairs(chart).values()) == 400
    assert "does not affect this chart" in chart["arguments"]["notes"][0]


def test_a_shortened_list_accepts_an_unlisted_value_with_a_note(model_stack, model):
    schema = {"resources": [{"name": "t", "schema": {"fields": [{"name": "a"}, {"name": "b"}]}}]}
    domains = [
        {"entity": "t", "field": "a", "type": "point", "domain": {"values": ["x"], "distinct": 9}},
        {"entity": "t", "field": "b", "type": "point", "domain": {"values": ["x", None]}},
    ]
    drawn = call("bar", table="t", category="b")

    def ask(field):
        script = model.script([add(point(field, "y", entity="t")), drawn])
        return model_stack.ask(script.question, dataSchema=schema, dataDomains=domains).json()

    assert ["accepted unchecked" in o["arguments"]["notes"][-1] for o in ask("a")] == [True, True]
    assert [outcome["name"] for outcome in ask("b")] == ["FreeTextExplain"]


@pytest.mark.parametrize("nothing", [None, "(missing)"])
def test_missing_values_can_be_asked_for(model_stack, model, demo_frames, nothing):
    script = model.script([add(point("delivery_days", nothing)), COUNTS])
    change, chart = model_stack.ask(script.question).json()
    unknown = demo_frames["orders"].query("delivery_days.isna()")
    assert change["arguments"]["filter"]["pointValues"] == [None]
    assert pairs(chart) == unknown.channel.value_counts().to_dict()


def test_a_value_that_is_spelled_like_a_missing_one_is_kept(model_stack, model):
    package = model_stack.upload({"t.csv": "a,n\n(missing),1\nx,2\n,4\n"}).json()["id"]
    script = model.script(add(point("a", "(missing)", entity="t")))
    [change] = model_stack.ask(script.question, package=package).json()
    assert change["arguments"]["filter"]["pointValues"] == ["(missing)", None]


def test_unused_keys_may_be_blank_or_null(model_stack, model):
    blank = {"pointValues": [""], "scope": {"entity": "", "match": "any"}}
    web = point("channel", "web", intervalRange={"min": 0, "max": 0})
    script = model.script(add(interval("amount", min="100", max="") | blank, web))
    unset = {"exclude": None, "origin": None, "intervalRange": {"minExclusive": None}}
    turn = {"filters": [PAID | unset], "timeZone": None, "issueReporting": None}
    _, change = model_stack.ask(script.question, **turn).json()
    assert active(change) == [("f1", "status"), ("f2", "amount"), ("f3", "channel")]


def test_a_look_up_keeps_to_the_hosts_filters_alone(model_stack, model):
    asked = [
        call("ListFieldValues", entity="customers", field="country"),
        call("ListFieldValues", entity="orders", field="status", contains="refund"),
    ]
    script = model.script(asked, COUNTS)
    model_stack.ask(script.question, filters=[HOST, PAID])
    assert script.answers() == ['["Japan"]', '["refunded"]']


HELD = {
    "dataSchema": {
        "resources": [
            {
                "name": "orders",
                "schema": {
                    "fields": [
                        {"name": "n", "type": "number"},
                        {"name": "day", "type": "date"},
                        {"name": "kind", "type": "string"},
                    ]
                },
            }
        ]
    },
    "dataDomains": [
        {"entity": "orders", "field": name, "type": kind, "domain": domain}
        for name, kind, domain in [
            ("n", "interval", {"min": 1, "max": 50}),
            ("day", "interval", {"min": "2024-01-01", "max": "2024-12-31"}),
            ("kind", "point", {"values": ["a", "b"]}),
        ]
    ],
}


@pytest.mark.parametrize(
    ("filters", "matches"),
    [
        ([interval("n", min=10), interval("n", max=10)], True),
        ([interval("n", min=10), interval("n", max=10, maxExclusive=True)], False),
        ([interval("n", min=50, minExclusive=True)], False),
        ([point("n", 99)], False),
        ([point("n", 99, 7)], True),
        ([point("day", "2024-12-31")], True),
        ([interval("day", max="2024-01-01")], True),
        ([interval("day", min="2024-12-31T10:00")], True),
        ([point("day", "2025")], False),
        ([interval("day", max="2024", maxExclusive=True)], False),
        ([point("day", "2024-03"), interval("day", min="2024-04")], False),
        ([point("kind", "a"), point("kind", "a", exclude=True)], False),
        ([point("kind", "a"), point("kind", "b")], False),
        ([point("kind", "a", "b"), point("kind", "b", exclude=True)], True),
    ],
)
def test_a_clients_ranges_show_what_matches_nothing(model_stack, model, filters, matches):
    outcomes = model_stack.ask(model.script(add(*filters)).question, **HELD).json()
    assert outcomes[0]["name"] == ("FilterData" if matches else "FreeTextExplain")
