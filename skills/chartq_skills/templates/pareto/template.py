from pydantic import Field

from chartq_core.charts import views
from chartq_core.charts.constraints import Constrained
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import PERCENT, Json, Output
from chartq_core.charts.parameters import CategoryField, Count
from chartq_core.charts.parts import may_be_negative, note_overlap, require_parts, require_positive
from chartq_core.charts.splits import split
from chartq_core.charts.summaries import Top, summarise
from chartq_core.charts.template import Aggregated
from chartq_core.charts.themes import PALETTE
from chartq_core.sql.trees import sql

_USUAL_BARS = 30


class Pareto(Aggregated, Constrained):
    """The few categories that make up most of a total: sorted bars with their cumulative share."""

    category: CategoryField
    grouping: Grouping | None = None
    top: Count | None = None
    threshold: float = Field(0.8, gt=0, lt=1, description="The share that is marked.")

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        category = split(on, "category", self.category, grouping=self.grouping, most=None)
        size = measure(on, self.value, self.aggregate)
        few = category.count is not None and category.count <= _USUAL_BARS
        top = None if few and not self.top else Top(self.top or _USUAL_BARS)
        summary = summarise(on, [category], [size], top)
        note_overlap(on, summary)
        category, order = summary.dimensions[0], summary.order("-value")
        running = sql(
            "CAST(SUM($size) OVER (ORDER BY $order ROWS UNBOUNDED PRECEDING) AS DOUBLE)"
            " / NULLIF(SUM($size) OVER (), 0)",
            size=size.column,
            order=order,
        )
        share = on.output("cumulative_share", "Cumulative share", running, format=PERCENT)
        result = on.result(summary.name, [category.output, size.output, share], order)
        require_positive(on, result, size, "a cumulative share")

        bars = len(result.rows or [])
        width = max(views.WIDTH, 18 * bars)
        x = views.category_axis(category, result, width=width, every=True)
        right = share.channel(scale={"domain": [0, 1]}, axis={"grid": False, "orient": "right"})
        point = {"color": PALETTE[1]} if bars <= 60 else "transparent"
        shares: list[Json] = [
            {
                "mark": {"type": "line", "color": PALETTE[1], "point": point},
                "encoding": {"x": x, "y": right},
            },
            {
                "transform": [{"sample": 1}],
                "mark": {"type": "rule", "style": "ink", "strokeDash": [5, 4], "aria": False},
                "encoding": {"y": {"datum": self.threshold, "type": "quantitative"}},
            },
        ]
        return Chart(
            f"{views.by_title(size.title, [category])}, with the cumulative share",
            result,
            {
                "width": width,
                "encoding": {"tooltip": views.tooltip(result.outputs)},
                "layer": [
                    {"mark": "bar", "encoding": {"x": x, "y": views.measure_axis(size)}},
                    {"layer": shares},
                ],
                "resolve": {"scale": {"y": "independent"}},
            },
            f"A Pareto chart. {self._vital_few(result, share, top)}",
        )

    def check(self, on: Drawing) -> None:
        require_parts(on, self.value, self.aggregate, "A Pareto chart", "a bar chart")

    def fits(self, on: Drawing) -> bool:
        return not may_be_negative(on, self.value, self.aggregate)

    def _vital_few(self, result: Result, share: Output, top: Top | None) -> str:
        shares = [value for value in result.values(share) if value is not None]
        named = shares[: top.count] if top else shares
        if not named:
            return ""
        count = next((n for n, v in enumerate(named, 1) if v >= self.threshold - 1e-12), len(named))
        leaders = "The largest makes" if count == 1 else f"The {count} largest make"
        return f"{leaders} up {named[count - 1]:.1%} of the total."
