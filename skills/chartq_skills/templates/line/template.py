from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import Json
from chartq_core.charts.parameters import AxisField, SeriesField
from chartq_core.charts.splits import axis, series
from chartq_core.charts.summaries import summarise
from chartq_core.charts.template import Aggregated, Scaled
from chartq_core.charts.time_units import TimeUnit

_DOTS_UP_TO = 60


class Line(Aggregated, Scaled):
    """A measure over time, or along another ordered field."""

    x: AxisField
    time_unit: TimeUnit | None = None
    color: SeriesField | None = None
    grouping: Grouping | None = None
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        color = series(on, "color", self.color, self.grouping)
        facet = series(on, "facet", self.facet)
        x = axis(on, "x", self.x, self.time_unit, beside=(color, facet))
        height = measure(on, self.value, self.aggregate)
        summary = summarise(on, [x, color, facet], [height])
        labels = [dimension.output for dimension in summary.dimensions]
        result = on.result(summary.name, [*labels, height.output], summary.order("label"))

        encoding: Json = {
            "x": views.running_axis(x, result),
            "y": views.measure_axis(height, scale={"zero": height.additive}),
            "tooltip": views.tooltip(result.outputs),
        }
        if color:
            encoding["color"] = views.color(color, result)
        dots = len(set(result.values(x.output))) <= _DOTS_UP_TO
        return Chart(
            views.by_title(height.title, summary.dimensions),
            result,
            {"mark": {"type": "line", "point": dots or "transparent"}, "encoding": encoding},
            f"A line chart. {views.extremes(result, height.output, labels)}",
            measured={"y": height.output},
            panels=views.panels(facet, result),
        )
