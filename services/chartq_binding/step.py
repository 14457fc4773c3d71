"""Draw the charts that a planner or a client named."""

from chartq_binding.charts import draw
from chartq_binding.turns import bind_turn
from chartq_core.contracts.turns import Instantiation, Turn
from chartq_core.data.handle import DataHandle
from chartq_core.jobs.steps import Run


def bind(run: Run) -> None:
    request, runtime = run.order.request, run.runtime
    if isinstance(request, Turn):
        bind_turn(run, request)
        return
    assert isinstance(request, Instantiation)
    data = DataHandle.open(run.order.identity, request, runtime.store, runtime.engine)
    run.outcomes.append(draw(runtime, data, request.tool, request.tool_args))
