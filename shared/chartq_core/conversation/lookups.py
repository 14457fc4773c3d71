"""Answers to a planner's look-ups. They never reach the client."""

from pydantic_core import to_json

from chartq_core.contracts.calls import ToolCall
from chartq_core.data.fields import resolve
from chartq_core.data.handle import DataHandle
from chartq_core.errors import Invalid, listing, nearest, quoted
from chartq_core.planners.interface import PastChart
from chartq_core.planners.overview import column_line, written
from chartq_core.planners.search import columns_about
from chartq_core.planners.tools import GetVisualizationSpec, ListFieldValues, SearchColumns

_MOST_VALUES = 100
_MOST_COLUMNS = 20


def look_up(call: ToolCall, data: DataHandle, charts: list[PastChart]) -> str:
    try:
        if call.name == ListFieldValues.__name__:
            return _values(ListFieldValues.read(call.arguments), data)
        if call.name == SearchColumns.__name__:
            return _columns(SearchColumns.read(call.arguments), data)
        return _chart(GetVisualizationSpec.read(call.arguments), charts)
    except Invalid as error:
        return error.message


def _values(asked: ListFieldValues, data: DataHandle) -> str:
    # The planner may replace any other filter, so it needs the values that those leave out.
    data = data.with_filters([rule.filter for rule in data.rules if rule.filter.origin == "host"])
    field = resolve(data.catalog, data.catalog.table(asked.entity), asked.field)
    column = field.column
    if column.role in ("measure", "date") and not (column.complete or asked.contains):
        return column_line(column)
    values = data.search_values(field, asked.contains, _MOST_VALUES + 1)
    unseen = "" if column.complete or data.has_rows else " The client holds values not listed here."
    if not values:
        others = nearest(asked.contains, data.search_values(field, "", 1000))
        return f"No value contains {quoted(asked.contains)}. The nearest are {others}.{unseen}"
    shown = [value[:200] if isinstance(value, str) else value for value in values[:_MOST_VALUES]]
    more = " There are more: narrow them with contains." if len(values) > _MOST_VALUES else ""
    return f"{to_json(shown).decode()}{more}{unseen}"


def _columns(asked: SearchColumns, data: DataHandle) -> str:
    only = data.catalog.table(asked.entity) if asked.entity else None
    found = [
        place for place in columns_about(data.catalog, asked.query) if only in (None, place[0])
    ]
    lines = [f"{written(table.name)}.{column_line(c)}" for table, c in found[:_MOST_COLUMNS]]
    names = (c.name for table in ([only] if only else data.catalog.tables) for c in table.columns)
    return "\n".join(lines) or f"Nothing matches. The nearest are {nearest(asked.query, names)}."


def _chart(asked: GetVisualizationSpec, charts: list[PastChart]) -> str:
    for chart in charts:
        if chart.id == asked.chart_id:
            made = {"tool": chart.tool, "arguments": chart.arguments}
            return to_json(made | chart.echo.function.arguments).decode()
    return f"There is no {quoted(asked.chart_id)}. The charts are {listing(c.id for c in charts)}."
