from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import PERCENT, Json
from chartq_core.charts.parts import may_be_negative, require_positive
from chartq_core.charts.rankings import Ranked
from chartq_core.charts.splits import MAX_COLORS
from chartq_core.charts.summaries import summarise
from chartq_core.sql.trees import sql

_RADIUS = 140
_LABELLED_FROM = 0.025


class Pie(Ranked):
    """Shares of a whole, for a few categories."""

    most = MAX_COLORS

    donut: bool = False

    def draw(self, on: Drawing) -> Chart:
        size = measure(on, self.value, self.aggregate)
        summary = summarise(on, [self.categories(on)], [size], self.cut())
        category = summary.dimensions[0]
        if not size.additive or summary.rows.repeats or summary.cut_short:
            on.note("Percentages are shares of the sum of the slices, not of all the rows.")
        order = summary.order(self.ranking())
        fraction = sql("CAST($v AS DOUBLE) / NULLIF(SUM($v) OVER (), 0)", v=size.column)
        share = on.output("share", "Share", fraction, format=PERCENT)
        place = on.output("position", "Position", sql("ROW_NUMBER() OVER (ORDER BY $o)", o=order))
        result = on.result(summary.name, [category.output, size.output, share, place], order)
        require_positive(on, result, size, "a pie")
        hole = _RADIUS * 0.55 if self.donut else 0
        slices: Json = {
            "mark": {"type": "arc", "outerRadius": _RADIUS, "innerRadius": hole},
            "encoding": {
                "color": views.color(category, result, views.labels_of(category, result)),
                "tooltip": views.tooltip([category.output, size.output, share]),
            },
        }
        large = {"field": share.name, "gte": _LABELLED_FROM}
        percentages: Json = {
            "mark": {"type": "text", "radius": _RADIUS + 22, "fontSize": 12},
            "encoding": {"text": {"condition": {"test": large, **share.text()}, "value": ""}},
        }
        return Chart(
            views.by_title(size.title, [category]) + self.suffix(),
            result,
            {
                "width": 2 * _RADIUS + 90,
                "height": 2 * _RADIUS + 60,
                "encoding": {
                    "theta": size.output.channel(None, stack=True),
                    "order": place.channel(None),
                },
                "layer": [slices, percentages],
            },
            f"A pie chart. {views.extremes(result, size.output, [category.output])}",
        )

    def fits(self, on: Drawing) -> bool:
        return super().fits(on) and not may_be_negative(on, self.value, self.aggregate)
