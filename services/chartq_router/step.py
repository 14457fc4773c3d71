"""Ask the planner once, answer what is text, and pass the rest to the queues that own it."""

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.outcomes import Outcome
from chartq_core.contracts.turns import Turn
from chartq_core.conversation.dialogue import Dialogue, GaveUp, Offer, Rejected, require_offered
from chartq_core.conversation.texts import TEXT_TOOLS, text_outcome
from chartq_core.errors import Invalid
from chartq_core.jobs.steps import Queue, Run
from chartq_core.planners import tools

_FILTERING = tools.ApplyFilterOperations.__name__


def route(run: Run) -> Queue | None:
    turn = run.order.request
    assert isinstance(turn, Turn)
    dialogue = Dialogue(run, turn)
    offer = _offer(dialogue)

    def attempt(calls: list[ToolCall]) -> tuple[list[Outcome], list[ToolCall]]:
        for call in calls:
            require_offered(call, offer, also=list(run.runtime.library.templates))
        # An explanation's figures wait for this turn's filters, as its charts do.
        filtering = any(call.name == _FILTERING for call in calls)
        now = [call for call in calls if call.name in TEXT_TOOLS and not filtering]
        return [_text(call, dialogue) for call in now], [c for c in calls if c not in now]

    result = dialogue.settle(offer, attempt)
    if isinstance(result, GaveUp):
        run.outcomes.append(result.explanation("I could not answer that."))
        return None
    run.outcomes, run.state.calls = result.value
    if any(call.name == _FILTERING for call in run.state.calls):
        return "filters"
    return "binding" if run.state.calls else None


def _offer(dialogue: Dialogue) -> Offer:
    runtime = dialogue.run.runtime
    reporting = dialogue.turn.issue_reporting and runtime.settings.issue_reports
    return Offer(
        runtime.library.offered(dialogue.data.catalog),
        (
            tools.Freehand,
            tools.ApplyFilterOperations,
            *(tool for tool in tools.TEXT if reporting or tool is not tools.OfferIssueReport),
        ),
    )


def _text(call: ToolCall, dialogue: Dialogue) -> Outcome:
    try:
        return text_outcome(call, dialogue.data, dialogue.brief)
    except Invalid as error:
        raise Rejected(call, error) from error
