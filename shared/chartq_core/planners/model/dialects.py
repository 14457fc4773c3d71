"""How a server wants tools and messages written, where that is not the usual way."""

from pydantic import BaseModel, ConfigDict

from chartq_core.charts.outputs import Json


class Dialect(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    open_objects: bool = True
    """Whether a parameter may be an object with no listed properties. If not, it is JSON text."""
    empty_content: bool = True
    """Whether the content of a message that only calls tools is empty text. If not, it is null."""
    any_order: bool = True
    """If not, the user and the assistant alternate, and only the assistant follows a tool."""

    def spoken(self, messages: list[Json]) -> list[Json]:
        found = messages if self.any_order else _alternating(messages)
        return (
            found if self.empty_content else [m | {"content": m["content"] or None} for m in found]
        )


def _alternating(messages: list[Json]) -> list[Json]:
    found = messages[:1]
    for message in messages[1:]:
        last = found[-1]
        if last["role"] == message["role"]:
            found[-1] = message | {"content": f"{last['content']}\n\n{message['content']}".strip()}
            continue
        if (last["role"], message["role"]) == ("tool", "user"):
            found.append({"role": "assistant", "content": "Done."})
        found.append(message)
    return found
