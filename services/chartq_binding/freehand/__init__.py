"""A chart from a planner's own SQL and spec, for what no template draws. Both are untrusted."""

from typing import Any

import orjson

from chartq_binding.freehand.lineage import require_computed
from chartq_binding.freehand.queries import filtered, qualified, read_query
from chartq_binding.freehand.repeats import require_counted_once
from chartq_binding.freehand.subset import Spec, read_spec
from chartq_binding.freehand.views import view_of
from chartq_core.charts import specs
from chartq_core.charts.drawing import MAX_ROWS, Drawing, Page
from chartq_core.charts.themes import config
from chartq_core.contracts.outcomes import ChartMeta, RenderVisualization, Rows, Visualization
from chartq_core.data.handle import DataHandle
from chartq_core.errors import Invalid, listing
from chartq_core.planners.tools import Freehand
from chartq_core.sql.trees import render

NAME = "freehand"
_MAX_BYTES = 2**20


def draw_freehand(data: DataHandle, arguments: dict[str, Any]) -> RenderVisualization:
    # 1. The query is one SELECT over the package's tables, and the spec is within the subset.
    given = Freehand.read(arguments)
    query, spec = read_query(given.sql, data.catalog), read_spec(given.spec)
    # 2. The drawn fields exist, and their figures come from the tables.
    scope = qualified(query, data.catalog)
    on = Drawing(data, data.catalog.tables[0], Page())
    text = render(filtered(query, on), pretty=True)
    found = data.run(text, MAX_ROWS + 1) or Rows(columns=scope.names, rows=[])
    view = view_of(spec, found)
    require_computed(scope, spec, found)
    require_counted_once(scope, data.catalog)
    # 3. The result is small enough to draw.
    records = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
    _require_small(records)
    subtitle = on.note_filters()
    if data.has_rows and not records:
        on.note("The query returns no rows.")
    title = spec.title or _title(spec)
    heading = {"text": title} | ({"subtitle": subtitle} if subtitle else {})
    whole = {"$schema": specs.SCHEMA, "title": heading, **view, "config": config()}
    if not specs.validator().is_valid(whole | {"data": {"name": "result"}}):
        raise Invalid(
            "invalid_spec",
            "The spec is not valid Vega-Lite: a channel or mark has a property that it cannot "
            "take, or a wrong value for one.",
        )
    summary = spec.description or f"{title}. A chart of {listing(found.columns)}."
    rows = {"values": records} if data.has_rows else {"name": "result"}
    return RenderVisualization(
        arguments=Visualization(
            title=title,
            summary=summary,
            query=text,
            notes=on.notes,
            columns=found.columns,
            spec=whole | {"description": summary, "data": rows},
        ),
        meta=ChartMeta(tool_used=NAME, tool_args=given.model_dump(), tweakable_params=[]),
    )


def _require_small(records: list[dict[str, Any]]) -> None:
    if len(records) > MAX_ROWS or len(orjson.dumps(records)) > _MAX_BYTES:
        raise Invalid(
            "too_many_marks",
            f"The query returns more than {MAX_ROWS:,} rows or 1 MB. Aggregate or bin in the SQL.",
        )


def _title(spec: Spec) -> str:
    drawn = (c for name, c in spec.channels() if c.field and name not in ("tooltip", "order"))
    titles = sorted(drawn, key=lambda channel: channel.type != "quantitative")
    first, *rest = dict.fromkeys(channel.shown_title for channel in titles)
    return f"{first} by {' and '.join(rest)}" if rest else first
