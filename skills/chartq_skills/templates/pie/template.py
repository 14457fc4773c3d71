import math

from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import PERCENT, Json
from chartq_core.charts.parameters import SeriesField
from chartq_core.charts.parts import may_be_negative, require_positive
from chartq_core.charts.rankings import Ranked
from chartq_core.charts.splits import MAX_COLORS, series
from chartq_core.charts.summaries import in_places, summarise
from chartq_core.sql.trees import column, sql

# A slice gets a label where its arc is about as long as one.
_LABEL_ARC = 30


class Pie(Ranked):
    """Shares of a whole, for a few categories."""

    most = MAX_COLORS

    donut: bool = False
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        size, facet = measure(on, self.value, self.aggregate), series(on, "facet", self.facet)
        summary = summarise(on, [self.categories(on), facet], [size], self.cut())
        category = summary.dimensions[0]
        if not size.additive or summary.rows.repeats or summary.cut_short:
            on.note("Percentages are shares of the sum of the slices, not of all the rows.")
        fraction = sql(
            "CAST($size AS DOUBLE) / NULLIF(SUM($size) OVER (PARTITION BY $panel), 0)",
            size=size.column,
            panel=[facet.column] if facet else [],
        )
        share = on.output("share", "Share", fraction, format=PERCENT)
        place = on.output("position", "Position", column("place"))
        labels = [dimension.output for dimension in summary.dimensions]
        numbered = in_places(on, summary.name, summary.order(self.ranking()))
        result = on.result(numbered, [*labels, size.output, share, place], [column("place")])
        require_positive(on, result, size, "a pie")

        radius = 85 if facet else 140
        slices: Json = {
            "mark": {
                "type": "arc",
                "outerRadius": radius,
                "innerRadius": radius * 0.55 * self.donut,
            },
            "encoding": {
                "color": views.color(category, result, views.labels_of(category, result)),
                "tooltip": views.tooltip([*labels, size.output, share]),
            },
        }
        large = {"field": share.name, "gte": round(_LABEL_ARC / (math.tau * radius), 3)}
        percentages: Json = {
            "mark": {"type": "text", "radius": radius + 22, "fontSize": 12},
            "encoding": {"text": {"condition": {"test": large, **share.text()}, "value": ""}},
        }
        # Panels share one scale of angles, on which only shares make each a full circle.
        angle = share if facet else size.output
        return Chart(
            views.by_title(size.title, summary.dimensions) + self.suffix(),
            result,
            {
                "width": views.WIDTH if facet else 370,
                "height": 360,
                "encoding": {
                    "theta": angle.channel(None, stack=True),
                    "order": place.channel(None),
                },
                "layer": [slices, percentages],
            },
            f"A pie chart. {views.extremes(result, size.output, labels)}",
            panels=views.panels(facet, result),
        )

    def fits(self, on: Drawing) -> bool:
        return super().fits(on) and not may_be_negative(on, self.value, self.aggregate)
