"""Which calls of a correcting reply replace the rejected one. The rest repeat what stands."""

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.filters import Filter
from chartq_core.conversation.dialogue import Rejected
from chartq_core.errors import Invalid
from chartq_core.planners.tools import ApplyFilterOperations, Operation, is_filtering

_LATE_FILTER = Invalid(
    "late_filter",
    "It needs a filter, and this turn's filters are already settled. Ask for the filter first, "
    "or put its condition in freehand SQL.",
)
_REPEATED = Invalid("repeated_call", "That repeats another call, and is no correction.")


class Corrections:
    def __init__(self, calls: list[ToolCall], filters: list[Filter]) -> None:
        """`calls` are the turn's. Those that change filters have been carried out."""
        self._calls = calls
        self._filters = filters
        self._ahead: list[ToolCall] = []
        """Corrections that came with another's, before they were asked for."""
        self._accepted: list[ToolCall] = []
        self._needs_filter: list[ToolCall] = []

    def replacing(self, rejected: ToolCall, reply: list[ToolCall]) -> list[ToolCall]:
        """Empty if an earlier reply has already corrected this call."""
        if reply[0] is rejected:
            return [] if _among(rejected, self._accepted) else reply
        standing = [call for call in (*self._calls, *self._accepted) if call is not rejected]
        fresh = [call for call in reply if not (is_filtering(call) or _among(call, standing))]
        if late := next((c for c in reply if is_filtering(c) and not self._holds(c)), None):
            self._needs_filter += fresh
            raise Rejected(late, _LATE_FILTER)
        # Without the filter that came with it, such a chart would answer another question.
        if unfiltered := next((c for c in fresh if _among(c, self._needs_filter)), None):
            raise Rejected(unfiltered, _LATE_FILTER)
        if not fresh and not any(_among(call, self._ahead) for call in reply):
            raise Rejected(reply[0], _REPEATED)
        return fresh

    def accept(self, calls: list[ToolCall]) -> None:
        self._accepted += calls
        self._ahead += calls[1:]

    def _holds(self, call: ToolCall) -> bool:
        done = [op for c in self._calls if is_filtering(c) for op in _operations(c)]
        return all(
            operation in done
            or (operation.op == "add" and any(f.same_as(operation.filter) for f in self._filters))
            for operation in _operations(call)
        )


def _operations(call: ToolCall) -> list[Operation]:
    return ApplyFilterOperations.read(call.arguments).operations


def _among(call: ToolCall, others: list[ToolCall]) -> bool:
    return any((call.name, call.arguments) == (other.name, other.arguments) for other in others)
