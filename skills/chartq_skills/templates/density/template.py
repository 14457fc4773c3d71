from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.kernels import densities
from chartq_core.charts.outputs import Json, Output, figure
from chartq_core.charts.spreads import Distributed, number, number_axis
from chartq_core.sql.trees import column


class Density(Distributed):
    """A smooth curve of how one number is distributed."""

    def draw(self, on: Drawing) -> Chart:
        spread = self.spread(on, positive=self.log)
        value = number(on, spread.value)
        height = on.output("density", "Density", column("density"), format=".3~g")
        curves = densities(on, spread, self.log)
        result = on.result(curves, [value, *spread.labels, height], [*spread.order, value.value])
        if spread.groups:
            on.note("Each curve is scaled to its own group, whatever that group's size.")
        if spread.value.field.column.distinct == 1:
            on.note(f"{value.title} has a single value, so the peak's width means nothing.")

        tiny = max(result.values(height), default=1) < 0.001
        encoding: Json = {
            "x": number_axis(value, self.log, scale={"nice": False}, axis={"grid": False}),
            "y": height.channel(stack=None, axis={"format": ".2~e"} if tiny else {}),
        }
        count = len(views.labels_of(spread.color, result)) if spread.color else 1
        layers = [
            {"mark": {"type": "area", "opacity": 0.3 if count < 3 else 0.5 / count}},
            {"mark": {"type": "line"}},
            {"mark": {"type": "circle", "opacity": 0, "aria": False}},
        ]
        view = {"layer": layers, "encoding": encoding}
        described = f"A density curve.{_peak(result, height, [*spread.labels, value])}"
        return spread.chart("Density", result, view, described, value)


def _peak(result: Result, height: Output, where: list[Output]) -> str:
    if not (heights := result.values(height)):
        return ""
    top = heights.index(max(heights))
    return f" It is highest at {', '.join(figure(result.values(o)[top]) for o in where)}."
