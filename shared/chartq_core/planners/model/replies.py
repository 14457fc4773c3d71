"""Read a chat completion. Servers differ, and whatever is not a call becomes a rejected one."""

from contextlib import suppress
from typing import Any

import orjson
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.jobs import Usage
from chartq_core.contracts.turns import shallow
from chartq_core.errors import ChartqError
from chartq_core.planners.interface import Plan
from chartq_core.planners.tools import without_nulls

MAX_CALLS = 8


class _Function(BaseModel):
    name: str = ""
    arguments: Any = "{}"


class _Call(BaseModel):
    function: _Function = _Function()
    extra_content: Any = None


class _Message(BaseModel):
    content: Any = ""
    refusal: str = ""
    tool_calls: list[_Call] = []


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    prompt_tokens_details: dict[str, Any] = {}
    completion_tokens_details: dict[str, Any] = {}


class _Completion(BaseModel):
    model: str = ""
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage = _Usage()


def read_reply(body: bytes, model: str, nested: frozenset[tuple[str, str]]) -> Plan:
    """`nested` names the tools' arrays and objects, which models often write as JSON text."""
    try:
        completion = _Completion.model_validate(without_nulls(orjson.loads(body)))
        usage = _usage(completion.usage, completion.model or model)
    except (orjson.JSONDecodeError, ValidationError, RecursionError):
        raise ChartqError(
            "model_bad_reply",
            "The model's server did not answer with a chat completion. Check that OPENAI_BASE_URL "
            "is its OpenAI-compatible address, which usually ends in /v1.",
            status=502,
        ) from None
    message = completion.choices[0].message
    # Gemini signs only the first of several calls, and each may be sent back alone.
    signed = next((call.extra_content for call in message.tool_calls if call.extra_content), None)
    calls = [_call(c.function, c.extra_content or signed, nested) for c in message.tool_calls]
    distinct = [call for place, call in enumerate(calls) if call not in calls[:place]]
    if len(distinct) > MAX_CALLS:
        fault = f"The reply made {len(distinct)} calls, and a turn has at most {MAX_CALLS}."
        distinct = [distinct[0].model_copy(update={"fault": fault})]
    prose = {"text": str(message.content or message.refusal)[:500]}
    no_call = ToolCall(name="", arguments=prose, fault="The model replied without calling a tool.")
    return Plan(distinct or [no_call], usage)


def _call(function: _Function, extra_content: Any, nested: frozenset[tuple[str, str]]) -> ToolCall:
    name, arguments = function.name[:100], function.arguments
    echo = {"extra_content": extra_content} if extra_content else {}
    try:
        if isinstance(arguments, str):
            arguments = from_json(arguments or "{}", allow_inf_nan=False)
        if isinstance(arguments, dict):
            arguments = {k: _decoded(v) if (name, k) in nested else v for k, v in arguments.items()}
        shallow(arguments)
    except ValueError:
        arguments = None
    if isinstance(arguments, dict):
        return ToolCall(name=name, arguments=arguments, echo=echo)
    fault = f"The arguments of {name} were cut short, or were not a JSON object."
    return ToolCall(name=name, echo=echo, fault=fault)


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return from_json(value, allow_inf_nan=False)
    return value


def _usage(given: _Usage, model: str) -> Usage:
    return Usage(
        model=model,
        calls=1,
        prompt_tokens=given.prompt_tokens,
        completion_tokens=given.completion_tokens,
        total_tokens=given.total_tokens or given.prompt_tokens + given.completion_tokens,
        cached_prompt_tokens=given.prompt_tokens_details.get("cached_tokens", 0),
        reasoning_tokens=given.completion_tokens_details.get("reasoning_tokens", 0),
    )
