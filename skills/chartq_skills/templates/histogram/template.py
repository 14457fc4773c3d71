from typing import Any

from pydantic import Field

from chartq_core.charts import views
from chartq_core.charts.bins import equal_bins
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.frames import frame, note_missing
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import quantity
from chartq_core.charts.outputs import YEAR, Json
from chartq_core.charts.parameters import Count, NumberField, SeriesField
from chartq_core.charts.splits import series
from chartq_core.charts.template import Scaled
from chartq_core.data.roles import is_year
from chartq_core.errors import Invalid
from chartq_core.sql.trees import column, named, select, sql


class Histogram(Scaled):
    """How the values of one number are distributed."""

    value: NumberField
    bins: Count | None = Field(None, description="By default, bins have round edges.")
    color: SeriesField | None = None
    grouping: Grouping | None = None
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        if self.log and self.color:
            raise Invalid(
                "invalid_arguments", "Stacked colours cannot have a log scale. Use facet."
            )
        value = quantity(on, "value", self.value)
        color = series(on, "color", self.color, self.grouping)
        facet = series(on, "facet", self.facet)
        groups = [group for group in (color, facet) if group]
        rows = frame(on, [value, *(group.pick for group in groups)], [value.field])
        note_missing(on, rows, [value])
        bins = equal_bins(on, rows, value, self.bins)
        keys = [group.column for group in groups]
        counted = select(
            "SELECT $columns, COUNT(*) AS n FROM $rows CROSS JOIN $grid"
            " WHERE value IS NOT NULL GROUP BY $keys",
            columns=[named(bins.index, "bin"), *keys],
            keys=[column("bin"), *keys],
            rows=rows.name,
            grid=bins.grid,
        )
        placed = select(
            "SELECT * FROM $counted CROSS JOIN $grid"
            if groups or self.log
            else "SELECT origin, width, bin, COALESCE(n, 0) AS n"
            " FROM (SELECT *, UNNEST(GENERATE_SERIES(0, bins - 1)) AS bin FROM $grid) AS every"
            " LEFT JOIN $counted USING (bin)",
            counted=on.stage("counted", counted),
            grid=bins.grid,
        )
        label = value.field.label
        shown = YEAR if is_year(value.field.column) and not self.bins else None
        start = on.output("bin_start", label, bins.edge(column("bin")), format=shown)
        end = on.output("bin_end", "up to", bins.edge(sql("bin + 1")), format=shown)
        count = on.output("count", "Number of rows", column("n"))
        outputs = [start, end, *(group.output for group in groups), count]
        order = [column("bin"), *(group.order for group in groups)]
        result = on.result(on.stage("placed", placed), outputs, order)

        encoding: Json = {
            "x": start.channel(bin="binned", scale={"zero": False}, axis={"grid": False}),
            "x2": {"field": end.name},
            "y": count.channel(axis={"tickMinStep": 1}),
            "tooltip": views.tooltip(outputs),
        }
        if color:
            encoding["color"] = views.color(color, result)
        return Chart(
            views.by_title(f"Distribution of {label}", groups),
            result,
            {"mark": {"type": "bar"}, "encoding": encoding},
            f"A histogram; bins go by their start. {views.extremes(result, count, [start])}",
            measured={"y": count},
            panels=views.panels(facet, result),
        )

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        return None if {"log": self.color, "color": self.log}.get(parameter) else usual
