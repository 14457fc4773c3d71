"""The planner that is an OpenAI-compatible model."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from chartq_core.contracts.jobs import Usage
from chartq_core.errors import ChartqError
from chartq_core.planners.interface import Brief, Plan
from chartq_core.planners.model.client import ModelClient
from chartq_core.planners.model.definitions import definitions
from chartq_core.planners.model.messages import messages
from chartq_core.planners.model.replies import read_reply
from chartq_core.planners.prompts import load_prompts
from chartq_core.settings import Settings

if TYPE_CHECKING:
    from chartq_core.tracing import Langfuse


class ModelPlanner:
    def __init__(self, settings: Settings, skills: list[Path], langfuse: "Langfuse | None") -> None:
        self._prompts = load_prompts(skills)
        self._client = ModelClient(settings, skills)
        self._langfuse = langfuse

    def plan(self, brief: Brief) -> Plan:
        dialect = self._client.dialect
        sent, started = dialect.spoken(messages(brief, self._prompts)), time.time_ns()
        offered = definitions(brief.catalog, brief.templates, brief.tools, dialect)
        request = {"tools": offered.json, "messages": sent}
        try:
            reply = self._client.complete(request, brief.deadline, brief.api_key)
            plan = read_reply(reply, self._client.model, offered.nested)
        except ChartqError as error:
            self._trace(brief, started, sent, error.message, None)
            raise
        self._trace(brief, started, sent, plan.calls, plan.usage)
        return plan

    def _trace(
        self, brief: Brief, started: int, sent: object, answer: object, usage: Usage | None
    ) -> None:
        if self._langfuse and brief.conversation:
            self._langfuse.model_call(brief.conversation, started, sent, answer, usage)
