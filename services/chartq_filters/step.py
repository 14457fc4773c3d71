"""Settle a turn's filters, before any of its charts is queried."""

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.outcomes import FilterData, Outcome
from chartq_core.contracts.turns import Turn
from chartq_core.conversation.dialogue import Dialogue, GaveUp, Offer, require_offered
from chartq_core.conversation.texts import text_outcome
from chartq_core.jobs.steps import Queue, Run
from chartq_core.planners.tools import ApplyFilterOperations, ClarifyVariable, Rebuff
from chartq_filters.operations import apply_operations

_OFFER = Offer((), (ApplyFilterOperations, ClarifyVariable, Rebuff))


def settle_filters(run: Run) -> Queue | None:
    turn = run.order.request
    assert isinstance(turn, Turn)
    dialogue = Dialogue(run, turn)

    def attempt(calls: list[ToolCall]) -> list[FilterData] | Outcome:
        if own := _filtering(calls):
            for call in own:
                require_offered(call, _OFFER)
            read = (ApplyFilterOperations.read(call.arguments) for call in own)
            operations = [operation for each in read for operation in each.operations]
            return apply_operations(dialogue.data, dialogue.filters, operations)
        require_offered(calls[0], _OFFER)
        return text_outcome(calls[0], dialogue.data, dialogue.brief)

    first = _filtering(run.state.calls)
    result = dialogue.settle(_OFFER, attempt, first)
    # Without its filters, the turn's charts would answer another question, so they are dropped.
    if isinstance(result, GaveUp):
        run.outcomes.append(result.explanation("I could not apply that filter."))
        return None
    if not isinstance(result.value, list):
        run.outcomes.append(result.value)
        return None
    run.outcomes += result.value
    run.state.filters = result.value[-1].arguments.filters
    run.state.calls = [call for call in run.state.calls if call not in first]
    return "binding" if run.state.calls else None


def _filtering(calls: list[ToolCall]) -> list[ToolCall]:
    return [call for call in calls if call.name == ApplyFilterOperations.__name__]
