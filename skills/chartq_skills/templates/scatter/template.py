from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.frames import Pick, frame, present
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import quantity
from chartq_core.charts.outputs import YEAR, Json, Output
from chartq_core.charts.parameters import NumberField, SeriesField
from chartq_core.charts.samples import sample
from chartq_core.charts.splits import series
from chartq_core.charts.template import Scaled
from chartq_core.data.roles import is_year


class Scatter(Scaled):
    """How two numbers relate: one point for each row."""

    x: NumberField
    y: NumberField
    color: SeriesField | None = None
    grouping: Grouping | None = None
    size: NumberField | None = None
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        bound = {"x": self.x, "y": self.y, "size": self.size}
        picks = [quantity(on, role, field) for role, field in bound.items() if field]
        color = series(on, "color", self.color, self.grouping)
        facet = series(on, "facet", self.facet)
        groups = [group for group in (color, facet) if group]
        rows = frame(on, [*picks, *(g.pick for g in groups)], [pick.field for pick in picks])
        points = sample(on, present(on, rows, picks), picks, groups)
        x, y, *size = numbers = [_output(on, pick) for pick in picks]
        order = [*(group.order for group in groups), *(pick.column for pick in picks)]
        result = on.result(points, [*numbers, *(group.output for group in groups)], order)

        encoding: Json = {
            "x": x.channel(scale={"zero": False}),
            "y": y.channel(scale={"zero": False}),
            "tooltip": views.tooltip(result.outputs),
        }
        if size:
            encoding["size"] = size[0].channel("legend")
        if color:
            encoding["color"] = views.color(color, result)
        dense = len(result.rows or []) > 1000
        mark = {"type": "circle", "size": 18 if dense else 45, "opacity": 0.45 if dense else 0.75}
        count = "" if result.rows is None else f" of {len(result.rows):,} points"
        return Chart(
            views.by_title(f"{y.title} against {x.title}", groups),
            result,
            {"mark": mark, "encoding": encoding},
            f"A scatter plot{count}.",
            measured={"x": x, "y": y},
            panels=views.panels(facet, result),
        )


def _output(on: Drawing, pick: Pick) -> Output:
    column = pick.field.column
    shown = YEAR if is_year(column) else None
    return on.output(column.name, pick.field.label, pick.column, format=shown)
