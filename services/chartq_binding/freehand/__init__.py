"""A chart from a planner's own SQL and spec, for what no template draws. Both are untrusted."""

from typing import Any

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


def draw_freehand(data: DataHandle, arguments: dict[str, Any]) -> RenderVisualization:
    # 1. The query is one SELECT over the package's tables, and the spec is within the subset.
    given = Freehand.read(arguments)
    query, spec = read_query(given.sql, data.catalog), read_spec(given.spec)
    # 2. The drawn fields exist, and their figures come from the tables.
    scope = qualified(query, data.catalog)
    on = Drawing(data, data.catalog.tables[0], Page())
    text = render(filtered(query, on), pretty=True)
    found = data.run(text, MAX_ROWS + 1) or Rows(columns=scope.names, rows=[])
    view = view_of(spec, found, ordered=bool(query.args.get("order")))
    require_computed(scope, spec, found)
    require_counted_once(scope, data.catalog)
    # 3. The result is small enough to draw.
    if len(found.rows) > MAX_ROWS:
        raise Invalid(
            "too_many_marks",
            f"The query returns more than {MAX_ROWS:,} rows. Aggregate or bin in the SQL.",
        )
    subtitle = on.note_filters()
    if data.has_rows and not found.rows:
        on.note("The query returns no rows.")
    title = spec.title.text or _title(spec)
    heading = specs.heading(title, [spec.title.subtitle, subtitle])
    whole = {"$schema": specs.SCHEMA, "title": heading, **view, "config": config()}
    if not specs.validator().is_valid(whole | {"data": {"name": "result"}}):
        raise Invalid(
            "invalid_spec",
            "The spec is not valid Vega-Lite: a channel or mark has a property that it cannot "
            "take, or a wrong value for one.",
        )
    summary = spec.description or f"{title}. A chart of {listing(found.columns)}."
    rows = found.rows if data.has_rows else None
    return RenderVisualization(
        arguments=Visualization(
            title=title,
            summary=summary,
            query=text,
            notes=on.notes,
            columns=found.columns,
            spec=specs.with_data(whole | {"description": summary}, found.columns, rows),
        ),
        meta=ChartMeta(tool_used=NAME, tool_args=given.model_dump(), tweakable_params=[]),
    )


def _title(spec: Spec) -> str:
    drawn = [(n, c) for n, c in spec.channels() if c.field and n not in ("tooltip", "order")]
    drawn = drawn or [(name, channel) for name, channel in spec.channels() if channel.field]
    titles = sorted(drawn, key=lambda pair: (pair[1].type != "quantitative", pair[0] != "y"))
    first, *rest = dict.fromkeys(channel.shown_title for _, channel in titles)
    return f"{first} by {' and '.join(rest)}" if rest else first
