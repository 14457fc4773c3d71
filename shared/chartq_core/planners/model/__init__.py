"""The planner that is an OpenAI-compatible model."""

from pathlib import Path

from chartq_core.planners.interface import Brief, Plan
from chartq_core.planners.model.client import ModelClient
from chartq_core.planners.model.definitions import definitions
from chartq_core.planners.model.messages import messages
from chartq_core.planners.model.replies import read_reply
from chartq_core.planners.prompts import load_prompts
from chartq_core.settings import Settings


class ModelPlanner:
    def __init__(self, settings: Settings, skills: list[Path]) -> None:
        self._prompts = load_prompts(skills)
        self._client = ModelClient(settings, skills)

    def plan(self, brief: Brief) -> Plan:
        request = {
            "tools": definitions(brief.catalog, brief.templates, brief.tools),
            "messages": messages(brief, self._prompts),
        }
        reply = self._client.complete(request, brief.deadline, brief.api_key)
        return read_reply(reply, self._client.model)
