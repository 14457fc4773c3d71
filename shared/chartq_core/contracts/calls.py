"""What a planner says."""

from typing import Any

from pydantic import BaseModel


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, Any] = {}
    echo: dict[str, Any] = {}
    """What the model's server wants sent back with the call, such as a signature."""
    fault: str | None = None
    """Why the reply could not be read as a call. Such a call is rejected like any wrong one."""


class Exchange(BaseModel):
    """A call made earlier in this turn, and what came back: a rejection or a look-up's answer."""

    call: ToolCall
    reply: str
    rejected: bool
