"""One chart from a tool's name and arguments."""

from typing import Any

from chartq_core.charts.drawing import Page
from chartq_core.charts.instantiate import FIRST_PAGE, instantiate
from chartq_core.contracts.outcomes import RenderVisualization
from chartq_core.data.handle import DataHandle
from chartq_core.runtime import Runtime


def draw(
    runtime: Runtime, data: DataHandle, tool: str, arguments: dict[str, Any], page: Page = FIRST_PAGE
) -> RenderVisualization:
    notes = data.filter_notes
    chart = instantiate(runtime.library, data, tool, arguments, page)
    chart.arguments.notes += notes
    return chart
