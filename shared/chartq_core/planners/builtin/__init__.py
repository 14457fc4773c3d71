"""The planner that needs no model."""

from pathlib import Path

from chartq_core.contracts.calls import ToolCall
from chartq_core.planners.interface import Brief, Plan


class BuiltinPlanner:
    def __init__(self, skills: list[Path]) -> None:
        self._skills = skills

    def plan(self, brief: Brief) -> Plan:
        message = "No model is configured. Set CHARTQ_MODEL to ask questions."
        return Plan([ToolCall(name="Rebuff", arguments={"message": message})])
