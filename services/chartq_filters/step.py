"""Settle a turn's filters, before any of its charts is queried."""

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.outcomes import FilterData, Outcome
from chartq_core.contracts.turns import Turn
from chartq_core.conversation.dialogue import Dialogue, GaveUp, Offer, blaming, require_offered
from chartq_core.conversation.texts import text_outcome
from chartq_core.jobs.steps import Queue, Run
from chartq_core.planners.tools import ApplyFilterOperations, ClarifyVariable, Rebuff, is_filtering
from chartq_filters.operations import apply_operations

_OFFER = Offer((), (ApplyFilterOperations, ClarifyVariable, Rebuff))


def settle_filters(run: Run) -> Queue | None:
    turn = run.order.request
    assert isinstance(turn, Turn)
    dialogue = Dialogue(run, turn)
    tried: list[ToolCall] = []

    def attempt(calls: list[ToolCall]) -> list[FilterData] | Outcome:
        if own := [call for call in calls if is_filtering(call)]:
            tried.append(whole := _as_one(own))
            with blaming(whole):
                operations = ApplyFilterOperations.read(whole.arguments).operations
                return apply_operations(dialogue.data, dialogue.filters, operations)
        said = next((call for call in calls if call.name in _OFFER.names), calls[0])
        require_offered(said, _OFFER)
        return text_outcome(said, dialogue.data, dialogue.brief)

    result = dialogue.settle(_OFFER, attempt, run.state.calls)
    # Without its filters, the turn's charts would answer another question, so they are dropped.
    if isinstance(result, GaveUp):
        run.outcomes.append(result.explanation("I could not apply that filter."))
        return None
    if not isinstance(result.value, list):
        run.outcomes.append(result.value)
        return None
    run.outcomes += result.value
    run.state.filters = result.value[-1].arguments.filters
    rest = [call for call in run.state.calls if not is_filtering(call)]
    run.state.calls = [tried[-1], *rest]
    return "binding" if rest else None


def _as_one(calls: list[ToolCall]) -> ToolCall:
    """The operations stand or fall together, so a rejection shows the planner all of them."""
    for call in calls:
        require_offered(call, _OFFER)
    listed = [call.arguments.get("operations") for call in calls]
    joined = [op for each in listed for op in (each if isinstance(each, list) else [each])]
    whole = {key: value for call in calls for key, value in call.arguments.items()}
    return calls[0].model_copy(update={"arguments": whole | {"operations": joined}})
