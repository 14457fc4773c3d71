"""What the model is shown, what it may look up, and the outcomes that are words."""

import datetime as dt
import json
from zoneinfo import ZoneInfo

import pytest

from tests.support.local import echoed, pairs
from tests.support.model_server import Reply, call

COUNTS = call("bar", table="orders", category="channel")
VALUES = call("ListFieldValues", entity="products", field="name", contains="KETTLE")
FREEHAND = {
    "sql": "SELECT plan, max(age) AS oldest FROM customers GROUP BY 1",
    "spec": {"mark": "tick", "encoding": {"x": {"field": "oldest"}, "y": {"field": "plan"}}},
}


def wide_schema(tables=3, columns=110):
    names = [[f"assay_{t}_measured_property_{c}" for c in range(columns)] for t in range(tables)]
    fields = [[{"name": n, "description": f"What {n} means. " * 6} for n in row] for row in names]
    fields[-1][-1]["description"] = "Wingspan of the specimen."
    schema = {
        "resources": [{"name": f"t{t}", "schema": {"fields": f}} for t, f in enumerate(fields)]
    }
    values = {"values": [f"a rather long value {v}" for v in range(30)]}
    domains = [
        {"entity": f"t{t}", "field": name, "type": "point", "domain": values}
        for t, row in enumerate(names)
        for name in row
    ]
    return {"dataSchema": schema, "dataDomains": domains}


def test_several_tools_in_one_turn(model_stack, model):
    script = model.script([COUNTS, call("kpi", table="orders", value="amount")])
    outcomes = model_stack.ask(script.question).json()
    assert [outcome["meta"]["tool_used"] for outcome in outcomes] == ["bar", "kpi"]
    assert len(script.requests) == 1


def test_a_correction_that_repeats_the_other_chart_does_not_draw_it_twice(model_stack, model):
    wrong, right = (call("kpi", table="orders", value=name) for name in ("amont", "amount"))
    outcomes = model_stack.ask(model.script([COUNTS, wrong], [COUNTS, right]).question).json()
    assert [outcome["meta"]["tool_used"] for outcome in outcomes] == ["bar", "kpi"]


def test_the_prompt_has_values_as_characters_and_the_callers_date(model_stack, model):
    package = model_stack.upload({"t.csv": "地区,n\n东区,1\n서울,2\n"}).json()["id"]
    script, zone = model.script(call("kpi", table="t")), "Pacific/Kiritimati"
    before = dt.datetime.now(ZoneInfo(zone))
    model_stack.ask(script.question, package=package, timeZone=zone)

    system = script.requests[0]["messages"][0]["content"]
    assert all(text in system for text in ("地区", '"东区"', '"서울"'))
    assert any(f"{day:%Y-%m-%d}" in system for day in (before, dt.datetime.now(ZoneInfo(zone))))


def test_what_does_not_change_comes_first(model_stack, model):
    paid = {"entity": "orders", "field": "status", "filterType": "point", "pointValues": ["paid"]}
    plain, filtered = model.script(COUNTS), model.script(COUNTS)
    model_stack.ask(plain.question)
    model_stack.ask(filtered.question, filters=[paid])

    one, other = plain.requests[0], filtered.requests[0]
    assert one["tools"] == other["tools"]
    stable, _, rest = one["messages"][0]["content"].partition("Active filters")
    assert other["messages"][0]["content"].startswith(stable)
    assert len(rest) < 20


def test_requests_stay_small(model_stack, model):
    rows = "".join(f"k{i % 3},i{i % 2},s{i % 2},{i}.5,{i}.1,{i},{i}\n" for i in range(40))
    narrow = model_stack.upload({"birds.csv": f"kind,isle,sex,bill,depth,flipper,mass\n{rows}"})
    small, large = (model.script(call("kpi", table=table)) for table in ("birds", "t0"))
    model_stack.ask(small.question, package=narrow.json()["id"])
    model_stack.ask(large.question, **wide_schema())

    assert sum(small.sizes) <= 19_000
    assert sum(large.sizes) <= 40_000
    assert "assay_2_measured_property_109" in large.said()


def test_any_column_of_a_very_wide_schema_can_be_found(model_stack, model):
    script = model.script(
        call("SearchColumns", query="wingspan"),
        call("bar", table="t0", category="assay_0_measured_property_1999"),
    )
    [chart] = model_stack.ask(script.question, **wide_schema(1, 2000)).json()

    assert chart["name"] == "RenderVisualization"
    assert script.sizes[0] <= 40_000
    assert "property_1999" not in script.said(0)
    assert script.answers(1)[0].startswith("t0.assay_0_measured_property_1999")


def test_a_look_up_never_reaches_the_client(model_stack, model):
    script = model.script(VALUES, COUNTS)
    assert [o["name"] for o in model_stack.ask(script.question).json()] == ["RenderVisualization"]
    assert sorted(json.loads(script.answers()[0])) == ["Gooseneck kettle", "Stovetop kettle"]


def test_a_look_up_searches_values_that_no_profile_lists(model_stack, model):
    names = "".join(f"item {number}\n" for number in range(5000))
    package = model_stack.upload({"t.csv": f"name\n{names}50% off_\n"}).json()["id"]
    asked = call("ListFieldValues", entity="t", field="name", contains="% OFF_")
    script = model.script(asked, call("kpi", table="t"))
    model_stack.ask(script.question, package=package)
    assert json.loads(script.answers()[0]) == ["50% off_"]


def test_there_are_two_rounds_of_look_ups_in_routing_and_two_in_binding(model_stack, model):
    wrong = call("bar", table="orders", category="nothing")
    script = model.script(VALUES, VALUES, wrong, VALUES, VALUES, COUNTS)
    assert model_stack.ask(script.question).json()[0]["name"] == "RenderVisualization"
    offered = ["ListFieldValues" in script.tools(number) for number in range(6)]
    assert offered == [True, True, False, True, True, False]


def test_endless_look_ups_end(model_stack, model):
    script = model.script(VALUES)
    [outcome] = model_stack.ask(script.question).json()
    assert "2 rounds of look-ups" in outcome["arguments"]["text"][0]
    assert len(script.requests) == 5


def test_history_shrinks_to_bindings_and_holds_no_rows(model_stack, model):
    first = model.script([COUNTS, call("freehand", **FREEHAND)])
    outcomes = model_stack.ask(first.question).json()
    script = model.script(call("pie", table="orders", category="channel"), question="make it a pie")
    [pie] = model_stack.ask(script.question, echoed(first.question, outcomes)).json()

    made = [
        m["tool_calls"][0]["function"] for m in script.requests[0]["messages"] if "tool_calls" in m
    ]
    assert [(f["name"], json.loads(f["arguments"])) for f in made] == [
        ("bar", {"table": "orders", "category": "channel"}),
        ("freehand", FREEHAND),
    ]
    assert script.answers() == ["Drawn as chart_1.", "Drawn as chart_2."]
    assert str(pairs(outcomes[0])["web"]) not in script.said()
    assert pie["meta"]["tool_used"] == "pie"


def test_a_fetched_spec_stays_in_view_without_its_rows(model_stack, model):
    first = model.script(COUNTS)
    outcomes = model_stack.ask(first.question).json()
    fetch = call("GetVisualizationSpec", chart_id="chart_1")
    script = model.script(fetch, call("pie", table="orders", category="nothing"), COUNTS)
    model_stack.ask(script.question, echoed(first.question, outcomes))

    fetched = json.loads(script.answers(2)[1])
    assert fetched["spec"]["encoding"] == outcomes[0]["arguments"]["spec"]["encoding"]
    assert fetched["query"] == outcomes[0]["arguments"]["query"]
    web = pairs(outcomes[0])["web"]
    assert str(web) not in script.said()
    assert f"{web:,}" not in script.said()


def test_an_explanations_figures_are_computed_under_this_turns_filters(
    model_stack, model, demo_frames
):
    web = {"entity": "orders", "field": "channel", "filterType": "point", "pointValues": ["web"]}
    figures = [
        {"label": "orders", "table": "orders"},
        {"label": "unknown", "table": "orders", "value": "delivery_days", "aggregate": "missing"},
    ]
    script = model.script(
        [
            call("FreeTextExplain", text="Of {1} orders, {2} lack a time.", figures=figures),
            call("ApplyFilterOperations", operations=[{"op": "add", "filter": web}]),
        ]
    )
    _, explained = model_stack.ask(script.question).json()

    orders = demo_frames["orders"].query("channel == 'web'")
    assert explained["arguments"]["text"][:5] == [
        "Of ",
        {"label": "orders", "value": len(orders)},
        " orders, ",
        {"label": "unknown", "value": orders.delivery_days.isna().sum()},
        " lack a time.",
    ]


@pytest.mark.parametrize(
    "typed",
    [
        call("FreeTextExplain", text="The average order is 87.31."),
        call("Rebuff", message="No, but sales grew by 87.31%."),
        call("bar", table="orders", category="channel", title="Web leads with 87.31%"),
        call("bar", table="orders", category="channel", reference=87.31),
        call(
            "bar",
            table="orders",
            category="channel",
            grouping={"groups": [{"label": "Web, 87.31%", "values": ["web"]}]},
        ),
        call("freehand", sql=FREEHAND["sql"], spec=FREEHAND["spec"] | {"title": "Up to 87.31"}),
    ],
)
def test_a_figure_that_the_model_typed_goes_back_for_repair(model_stack, model, typed):
    allowed = call("FreeTextExplain", text="There are 3,000 orders, more than 2750.")
    script = model.script(typed, allowed, question="are there over 2,750 orders?")
    job = model_stack.job(model_stack.start(script.question))

    assert "87.31" in script.answers()[0]
    assert job["outcomes"][0]["arguments"]["text"] == ["There are 3,000 orders, more than 2750."]
    assert job["orchestrator_choice"] == "explain"


def test_a_clarification_lists_real_fields(model_stack, model):
    def asking(*names):
        candidates = [{"entity": entity, "field_name": name} for entity, name in names]
        variables = [{"query_term": "date", "candidates": candidates}]
        return call("ClarifyVariable", message="Which date?", ambiguous_variables=variables)

    real = [("orders", "ordered"), ("customers", "joined")]
    script = model.script(asking(("orders", "shipped"), real[0]), asking(*real))
    job = model_stack.job(model_stack.start(script.question))

    assert job["orchestrator_choice"] == "clarify-variable"
    [variable] = job["outcomes"][0]["arguments"]["ambiguous_variables"]
    assert [(c["entity"], c["field_name"], c["data_type"]) for c in variable["candidates"]] == [
        (*name, "date") for name in real
    ]


def test_a_rebuff_suggests_questions_that_work(model_stack, stack, model):
    script = model.script(call("Rebuff", message="There is no weather data."))
    job = model_stack.job(model_stack.start(script.question))

    assert job["orchestrator_choice"] == "rebuff"
    suggestions = job["outcomes"][0]["arguments"]["suggestions"]
    assert suggestions
    for question in suggestions:
        assert stack.ask(question).json()[-1]["name"] == "RenderVisualization"


def test_a_report_is_offered_only_to_a_client_that_can_send_one(model_stack, model):
    offer = call("OfferIssueReport", message="Shall I report it?", summary="A wrong total.")
    wanted, unwanted = model.script(offer), model.script(offer)

    job = model_stack.job(model_stack.start(wanted.question, issueReporting=True))
    assert job["orchestrator_choice"] == "offer-issue-report"
    assert job["outcomes"][0]["arguments"]["summary"] == "A wrong total."
    assert model_stack.ask(unwanted.question).json()[0]["name"] == "FreeTextExplain"
    assert "OfferIssueReport" not in unwanted.tools()


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (Reply(content="Here is your chart!"), "without calling a tool"),
        ({"function": {"name": "bar", "arguments": '{"table": "ord'}}, "cut short"),
        ({"function": {"name": "bar", "arguments": "[1]"}}, "not a JSON object"),
        (call("draw chart!"), 'no tool "draw chart!"'),
        (call("CreateVisualization"), '"bar"'),
    ],
)
def test_a_reply_that_is_no_call_gets_a_bounded_retry(model_stack, model, bad, named):
    once, always = model.script(bad, COUNTS), model.script(bad)
    assert model_stack.ask(once.question).json()[0]["name"] == "RenderVisualization"
    assert named in model_stack.ask(always.question).json()[0]["arguments"]["text"][0]
    assert (len(once.requests), len(always.requests)) == (2, 3)


def test_a_history_may_open_with_a_chart(model_stack, model):
    first, script = model.script(COUNTS), model.script(COUNTS)
    model_stack.ask(script.question, echoed("", model_stack.ask(first.question).json())[1:])
    assert script.requests[0]["messages"][1]["role"] == "user"
    assert script.answers() == ["Drawn as chart_1."]


def test_an_earlier_explanation_is_shown_as_its_call_without_its_values(model_stack, model):
    said = {"text": ["It is ", {"label": "total", "value": 98765}]}
    script = model.script(COUNTS)
    model_stack.ask(script.question, echoed("?", [{"name": "FreeTextExplain", "arguments": said}]))
    assert "It is {1}" in script.said()
    assert "98765" not in script.said()


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("Ask for the top 47, a 95% confidence band or Q4. I draw no 3D charts.", 1),
        ("The top 47% bought most.", 3),
        ("95% of them are paid.", 3),
        ("There is 1 column.", 1),
        ("Only 1% are paid.", 3),
        ("They sold 1 million.", 3),
    ],
)
def test_harmless_numbers_are_told_from_claims(model_stack, model, text, calls):
    schema = {"resources": [{"name": "t", "schema": {"fields": [{"name": "a"}]}}]}
    script = model.script(call("FreeTextExplain", text=text))
    model_stack.ask(script.question, dataSchema=schema)
    assert len(script.requests) == calls


def test_a_count_from_the_description_is_noted_as_unfiltered(model_stack, model):
    paid = {"entity": "orders", "field": "status", "filterType": "point", "pointValues": ["paid"]}
    script = model.script(call("FreeTextExplain", text="There are 3000 orders."))
    [outcome] = model_stack.ask(script.question, filters=[paid]).json()
    assert "before filtering" in outcome["arguments"]["text"][-1]


def test_a_fetched_chart_may_hold_any_integer(model_stack, model):
    meta = {"tool_used": "bar", "tool_args": {"top": 10**30}}
    history = echoed("?", [{"name": "RenderVisualization", "arguments": "", "meta": meta}])
    script = model.script(call("GetVisualizationSpec", chart_id="chart_1"), COUNTS)
    assert model_stack.ask(script.question, history).status_code == 200
