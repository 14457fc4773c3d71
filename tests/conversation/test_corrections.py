"""A correcting reply may repeat, add or change calls. Nothing is lost or drawn twice."""

import pytest

from tests.conversation.test_filtering import COUNTS, PAID, add, operations, point
from tests.support.local import pairs
from tests.support.model_server import call

TOTAL = call("kpi", table="orders", value="amount")
WRONG_COUNTS = call("bar", table="orders", category="chanel")
WRONG_TOTAL = call("kpi", table="orders", value="amont")
WEB = add(point("channel", "web"))
PAYING = add(point("status", "paid"))


def made(reply):
    return [o["meta"]["tool_used"] if "meta" in o else o["name"] for o in reply.json()]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([[WRONG_COUNTS, WRONG_TOTAL], [COUNTS, TOTAL]], ["bar", "kpi"]),
        ([[WRONG_COUNTS, WRONG_TOTAL], COUNTS, [COUNTS, TOTAL]], ["bar", "kpi"]),
        ([WRONG_COUNTS, [COUNTS, TOTAL]], ["bar", "kpi"]),
        ([[COUNTS, WRONG_TOTAL], COUNTS], ["bar", "FreeTextExplain"]),
        ([[PAYING, WRONG_COUNTS], [PAYING, COUNTS]], ["FilterData", "bar"]),
        ([WRONG_COUNTS, call("Rebuff", message="No such column.")], ["Rebuff"]),
    ],
)
def test_each_call_is_answered_once(model_stack, model, replies, expected):
    assert made(model_stack.ask(model.script(*replies).question)) == expected


def test_a_correction_may_repeat_a_removal(model_stack, model):
    removal = operations({"op": "remove", "id": "f1"})
    script = model.script([removal, WRONG_COUNTS], [removal, COUNTS])
    assert made(model_stack.ask(script.question, filters=[PAID])) == ["FilterData", "bar"]


@pytest.mark.parametrize("first", [[WRONG_COUNTS], [PAYING, WRONG_COUNTS]])
def test_a_chart_is_not_drawn_without_the_filter_that_came_with_it(model_stack, model, first):
    outcomes = model_stack.ask(model.script(first, [WEB, COUNTS], COUNTS).question).json()
    assert "It needs a filter" in outcomes[-1]["arguments"]["text"][0]


def test_a_condition_inside_a_chart_can_be_made_a_filter(model_stack, model):
    inside = call("bar", table="orders", category="channel", where="channel = 'web'")
    _, chart = model_stack.ask(model.script(inside, [WEB, COUNTS]).question).json()
    assert list(pairs(chart)) == ["web"]


def test_charts_that_each_want_their_own_filters_go_back(model_stack, model):
    script = model.script([WEB, TOTAL, operations({"op": "clear"}), COUNTS], COUNTS)
    assert made(model_stack.ask(script.question)) == ["bar"]
    assert "hold for all of its charts" in script.answers()[0]


def test_a_rejection_shows_every_operation_that_fell_with_it(model_stack, model):
    script = model.script([PAYING, add(point("channel", "fax"))], PAYING)
    model_stack.ask(script.question)
    shown = script.requests[1]["messages"][-2]["tool_calls"][0]["function"]["arguments"]
    assert '"paid"' in shown
    assert '"fax"' in shown


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        (operations({"op": "add", "filter": point("channel", "web"), "exclude": True}), "exclude"),
        (operations({"op": "clear", "id": "f1"}), "use remove"),
        (
            call(
                "FreeTextExplain",
                text="There are {1} web orders.",
                figures=[{"label": "web orders", "table": "orders", "where": "channel = 'web'"}],
            ),
            "where",
        ),
    ],
)
def test_a_key_that_would_change_the_answer_is_never_ignored(model_stack, model, wrong, named):
    [outcome] = model_stack.ask(model.script(wrong).question, filters=[PAID]).json()
    assert named in outcome["arguments"]["text"][0]
