"""The ways in which model servers differ and fail."""

import json
import socket

import pytest

from chartq.runner import Runner
from chartq_core.errors import ChartqError
from chartq_core.settings import Settings
from tests.support.local import Local, echoed, pairs
from tests.support.model_server import Reply, call

ARGUMENTS = {"table": "orders", "category": "channel"}
COUNTS = call("bar", **ARGUMENTS)


def failing(status, message="no", **headers):
    return Reply(status=status, body={"error": {"message": message}}, headers=headers)


@pytest.fixture
def ask_with(local, demo, model):
    """Asks in this process, with other model settings."""

    def ask(question, history=(), **settings):
        given = {"model": "scripted", "openai_base_url": model.url} | settings
        runner = Runner(Settings(storage=local.runner.runtime.store.root, **given))
        return Local(runner, None).ask(demo, question, history)

    return ask


def test_arguments_may_be_an_object_and_usage_may_be_absent(model_stack, model):
    made = {"function": {"name": "bar", "arguments": ARGUMENTS | {"color": None, "facet": ""}}}
    body = {"choices": [{"message": {"tool_calls": [made]}}], "usage": None}
    reply = model_stack.ask(model.script(Reply(body=body)).question)
    assert reply.json()[0]["meta"]["tool_args"] == ARGUMENTS
    assert (reply.headers["X-Usage-Total-Tokens"], reply.headers["X-Usage-Model"]) == (
        "0",
        "scripted",
    )


def test_a_signature_is_sent_back_with_its_call(model_stack, model):
    signature = {"google": {"thought_signature": "c2ln"}}
    wrong = call("kpi", table="nothing")
    script = model.script(
        [COUNTS | {"extra_content": signature}, wrong], call("kpi", table="orders")
    )
    model_stack.ask(script.question)
    assert script.requests[1]["messages"][-2]["tool_calls"][0]["extra_content"] == signature


def test_429_and_5xx_are_retried_after_the_time_asked(model_stack, model):
    script = model.script(failing(429, **{"Retry-After": "1"}), failing(503), COUNTS)
    assert model_stack.ask(script.question).json()[0]["name"] == "RenderVisualization"
    assert script.times[1] - script.times[0] >= 1


@pytest.mark.parametrize(
    ("reply", "status", "code", "advice"),
    [
        (failing(401, "Incorrect key sk-ours"), 502, "model_key", "OPENAI_API_KEY"),
        (failing(400, "API key not valid."), 502, "model_key", "OPENAI_API_KEY"),
        (failing(400, "exceeds the maximum number of tokens"), 502, "model_context", "larger"),
        (failing(402), 502, "model_unpaid", "credit"),
        (failing(404), 502, "model_not_found", "CHARTQ_MODEL"),
        (failing(400, "maximum context length is 8192"), 502, "model_context", "new conversation"),
        (failing(400, "odd request by sk-ours"), 502, "model_failed", "odd request"),
        (failing(429, **{"Retry-After": "9999"}), 503, "model_rate_limited", "later"),
        (Reply(body="<html>"), 502, "model_bad_reply", "OPENAI_BASE_URL"),
    ],
)
def test_a_failure_says_what_to_do(model_stack, model, reply, status, code, advice):
    script = model.script(reply)
    problem = model_stack.ask(script.question).json()
    assert (problem["status"], problem["code"], len(script.requests)) == (status, code, 1)
    assert advice in problem["detail"]
    assert "sk-ours" not in problem["detail"]


def test_a_failed_job_keeps_its_usage(model_stack, model):
    script = model.script(call("kpi", table="nothing"), failing(401))
    job = model_stack.job(model_stack.start(script.question))
    assert (job["status"], job["usage"]["total_tokens"]) == ("failed", 110)


def test_a_slow_or_absent_server_is_named(ask_with, model):
    with pytest.raises(ChartqError, match="CHARTQ_MODEL_TIMEOUT_S"):
        ask_with(model.script(Reply([COUNTS], delay=2)).question, model_timeout_s=0.2)
    with socket.socket() as closed, pytest.raises(ChartqError, match="cannot be reached"):
        closed.bind(("127.0.0.1", 0))
        ask_with("a question", openai_base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({"model": "deepseek-chat"}, {"thinking": {"type": "disabled"}}),
        ({"model": "gpt-5.6"}, {"reasoning_effort": "none"}),
        ({"model": "gpt-4.1"}, {}),
        ({"model_options": {"temperature": 0}}, {"temperature": 0}),
    ],
)
def test_declared_differences_are_sent(ask_with, model, settings, sent):
    script = model.script(COUNTS)
    ask_with(script.question, **settings)
    usual = {"model", "messages", "tools", "tool_choice", "parallel_tool_calls"}
    usual.add("max_completion_tokens")
    assert {key: value for key, value in script.requests[0].items() if key not in usual} == sent


def test_gemini_writes_open_objects_as_text(ask_with, model):
    grouping = json.dumps({"groups": [{"label": "Online", "values": ["web"]}]})
    script = model.script(call("kpi", table="nothing"), call("bar", **ARGUMENTS, grouping=grouping))
    [chart] = ask_with(script.question, model="gemini-3-flash")

    assert set(pairs(chart)) == {"Online", "Other"}
    tools = json.dumps(script.requests[1]["tools"])
    assert tools.count('"type": "object"') == tools.count('"properties"')
    assert script.requests[1]["messages"][-2]["content"] is None


def test_roles_alternate_for_models_that_need_it(ask_with, model):
    script = model.script(COUNTS)
    history = echoed("Counts", [{"name": "Rebuff", "arguments": {"message": "No."}}])
    history[1]["content"] = "Let me see."
    ask_with(script.question, [{"role": "system", "content": "Hi"}, *history], model="devstral")
    roles = [message["role"] for message in script.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_ollama_is_given_the_limit_that_it_reads(ask_with, model):
    script = model.script(COUNTS)
    ask_with(script.question, openai_base_url=f"{model.url}/ollama")
    assert script.requests[0]["max_tokens"] == 4096


def test_a_known_refusal_is_adapted_to_and_remembered(ask_with, model):
    refusal = failing(400, "tool_choice 'required' is not supported")
    script = model.script(refusal, call("kpi", table="nothing"), COUNTS)
    assert ask_with(script.question)[0]["name"] == "RenderVisualization"
    assert [request["tool_choice"] for request in script.requests] == ["required", "auto", "auto"]


def test_a_callers_key_pays_for_every_call_and_is_stored_nowhere(model_stack, model):
    key = "sk-theirs-0123456789"
    script = model.script(call("kpi", table="nothing"), COUNTS)
    assert model_stack.ask(script.question, headers={"X-OpenAI-Key": key}).status_code == 200
    later = model.script(COUNTS)
    model_stack.ask(later.question)

    assert [sent["Authorization"] for sent in script.headers] == [f"Bearer {key}"] * 2
    assert later.headers[0]["Authorization"] == "Bearer sk-ours"
    files = [model_stack.log, *(model_stack.data_dir / "redis").rglob("*.aof")]
    written = b"".join(path.read_bytes() for path in files)
    assert script.question.encode() in written
    assert key.encode() not in written
