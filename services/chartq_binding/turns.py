"""Settle each remaining call of a turn, correcting with the planner where it is rejected."""

from collections.abc import Iterator

from chartq_binding.charts import draw
from chartq_core.charts.splits import TooManyCategories
from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.outcomes import Outcome, RenderVisualization
from chartq_core.contracts.turns import Turn
from chartq_core.conversation.dialogue import Dialogue, GaveUp, Offer, Rejected, require_offered
from chartq_core.conversation.figures import require_known_figures, require_users_number
from chartq_core.conversation.texts import TEXT_TOOLS, text_outcome
from chartq_core.errors import Invalid
from chartq_core.jobs.steps import Run
from chartq_core.planners import tools

_FILTERING = tools.ApplyFilterOperations.__name__
_WORDED = ("title", "description", "spec")


def bind_turn(run: Run, turn: Turn) -> None:
    dialogue = Dialogue(run, turn)
    # A fault in the request's own filters is the client's to hear, not the planner's to correct.
    _ = dialogue.data.filter_notes
    for call in run.state.calls:
        run.outcomes.append(_settle(dialogue, call))


def _settle(dialogue: Dialogue, first: ToolCall) -> Outcome:
    runtime = dialogue.run.runtime
    offer = Offer(
        runtime.library.offered(dialogue.data.catalog),
        (tools.Freehand, tools.FreeTextExplain, tools.ClarifyVariable, tools.Rebuff),
    )
    others = [(call.name, call.arguments) for call in dialogue.run.state.calls if call is not first]

    def attempt(calls: list[ToolCall]) -> Outcome:
        # A correction often repeats the calls that already stand.
        fresh = [call for call in calls if (call.name, call.arguments) not in others] or calls
        if dialogue.run.state.filters is not None:
            fresh = [call for call in fresh if call.name != _FILTERING] or fresh
        for call in fresh:
            require_offered(call, offer, also=[*runtime.library.templates, first.name])
        try:
            return _carry_out(dialogue, fresh[0])
        except TooManyCategories:
            raise
        except Invalid as error:
            raise Rejected(fresh[0], error) from error

    result = dialogue.settle(offer, attempt, [first])
    if not isinstance(result, GaveUp):
        return result.value
    crowded = [error for error in result.errors if isinstance(error, TooManyCategories)]
    if crowded and "summary" in runtime.library.templates:
        return _value_counts(dialogue, crowded[-1])
    return result.explanation("I could not draw that.")


def _carry_out(dialogue: Dialogue, call: ToolCall) -> Outcome:
    if call.name in TEXT_TOOLS:
        return text_outcome(call, dialogue.data, dialogue.brief)
    chart = draw(dialogue.run.runtime, dialogue.data, call.name, call.arguments)
    used = chart.meta.tool_args
    rest = [value for key, value in used.items() if key not in _WORDED]
    words = " ".join(_words({key: used.get(key) for key in _WORDED}))
    require_known_figures(dialogue.brief, words, rest)
    if "reference" in used:
        require_users_number(dialogue.brief, used["reference"])
    return chart


def _words(part: object, worded: bool = False) -> Iterator[str]:
    """The titles and descriptions that a planner wrote, at any depth."""
    if isinstance(part, dict):
        for key, item in part.items():
            yield from _words(item, key in ("title", "description", "text"))
    elif isinstance(part, list):
        for item in part:
            yield from _words(item, worded)
    elif worded and part is not None:
        yield str(part)


def _value_counts(dialogue: Dialogue, error: TooManyCategories) -> RenderVisualization:
    arguments = {"table": error.table, "category": error.reference, "sort": "-value"}
    table = draw(dialogue.run.runtime, dialogue.data, "summary", arguments)
    table.arguments.notes.insert(0, f"{error.cause} Here is how often each value occurs instead.")
    return table
