"""The messages of a routing or correcting call. What changes least comes first, to be cached."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from chartq_core.charts.outputs import Json
from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.turns import EchoedCall, Message
from chartq_core.planners.interface import Brief
from chartq_core.planners.overview import column_line, overview, written
from chartq_core.planners.prompts import Prompt
from chartq_core.planners.search import columns_about, values_in
from chartq_core.planners.tools import Freehand

_RECENT = 40
_HINT_BYTES = 1800


def messages(brief: Brief, prompts: dict[str, Prompt]) -> list[Json]:
    parts = [prompts["route"].body]
    if Freehand in brief.tools:
        parts.append(prompts["freehand"].body)
    if "operator" in prompts:
        parts.append(prompts["operator"].body)
    filters = [f.model_dump(exclude_defaults=True) for f in brief.filters]
    parts.append(
        prompts["situation"].fill(
            data=overview(brief.catalog).text,
            hints=_hints(brief),
            today=f"{brief.now:%A %Y-%m-%d} ({brief.now.tzinfo})",
            filters="\n".join(_json(_shortened(f)) for f in filters) or "None.",
        )
    )
    found: list[Json] = [{"role": "system", "content": "\n\n".join(parts)}, *_history(brief)]
    for exchange in brief.exchanges:
        reply = exchange.reply
        if exchange.rejected:
            reply = prompts["correct" if brief.correcting else "retry"].fill(problem=reply)
        found += _exchange(exchange.call, reply, len(found))
    return found


def _history(brief: Brief) -> list[Json]:
    recent = [message for message in brief.messages if message.role != "tool"][-_RECENT:]
    found: list[Json] = []
    for message in recent:
        if found or message.role != "assistant":
            found += list(_message(brief, message, len(found)))
    return found


def _message(brief: Brief, message: Message, number: int) -> Iterator[Json]:
    if message.content:
        # A client's text is never the system's.
        role = "assistant" if message.role == "assistant" else "user"
        yield {"role": role, "content": message.content}
    for place, echo in enumerate(message.tool_calls or []):
        yield from _exchange(*_as_called(brief, echo), number + 2 * place + 1)


def _as_called(brief: Brief, echo: EchoedCall) -> tuple[ToolCall, str]:
    """An outcome as the call that made it, and what the model needs to know of the result."""
    name, arguments = echo.function.name, echo.function.arguments
    if chart := next((chart for chart in brief.charts if chart.echo is echo), None):
        own = {"sql": arguments.get("query"), "spec": arguments.get("spec")}
        call = ToolCall(name=chart.tool or "freehand", arguments=chart.arguments or own)
        return call, f"Drawn as {chart.id}."
    if name == "FilterData":
        operation = {key: arguments[key] for key in ("op", "filter") if arguments.get(key)}
        call = ToolCall(name="ApplyFilterOperations", arguments={"operations": [operation]})
        return call, "Done at the time. Only the active filters above hold now."
    said = {key: value for key, value in arguments.items() if key != "suggestions"}
    if isinstance(segments := said.get("text"), list):
        said["text"] = "".join(
            f"[{part.get('label')}]" if isinstance(part, dict) else str(part) for part in segments
        )
    return ToolCall(name=name, arguments=said), "Shown."


def _exchange(call: ToolCall, reply: str, number: int) -> list[Json]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call.name):
        return [
            {"role": "assistant", "content": str(call.arguments.get("text") or "(no call)")},
            {"role": "user", "content": reply},
        ]
    # Nine letters and digits is the one form of id that every server accepts.
    call_id = f"call{number:05}"
    function = {"name": call.name, "arguments": _json(_shortened(call.arguments))}
    made = {"id": call_id, "type": "function", "function": function, **call.echo}
    return [
        {"role": "assistant", "content": "", "tool_calls": [made]},
        {"role": "tool", "tool_call_id": call_id, "content": reply},
    ]


def _hints(brief: Brief) -> str:
    """What the overview had no room for, of the columns and values that the question mentions."""
    described = overview(brief.catalog)
    lines = [
        f"- {written(table.name)}.{written(column.name)} has the value {_json(value)}"
        for table, column, value in values_in(brief.catalog, brief.question)[:8]
        if described.shortened or _json(value) not in described.text
    ]
    if described.shortened:
        found = columns_about(brief.catalog, brief.question)[:8]
        lines += [f"- {written(table.name)}.{column_line(column)}" for table, column in found]
    while len("\n".join(lines).encode()) > _HINT_BYTES:
        lines.pop()
    return "\n".join(["\nPerhaps relevant to the question:", *lines, ""]) if lines else ""


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        more = [f"…and {len(value) - 100} more"] if len(value) > 100 else []
        return [*map(_shortened, value[:100]), *more]
    return str(value) if isinstance(value, int) and abs(value) >= 2**63 else value


def _json(value: object) -> str:
    return orjson.dumps(value).decode()
