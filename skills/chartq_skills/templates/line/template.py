from pydantic import Field

from chartq_core.charts import views
from chartq_core.charts.drawing import MAX_ROWS, Chart, Drawing
from chartq_core.charts.outputs import Json
from chartq_core.charts.periods import note_gaps, note_partial_end
from chartq_core.charts.running import rolling_mean
from chartq_core.charts.splits import most_groups
from chartq_core.charts.summaries import Sort
from chartq_core.charts.template import Scaled
from chartq_core.charts.time_units import PERIODS
from chartq_core.charts.trends import Trend
from chartq_core.errors import Invalid, quoted

_DOTS_UP_TO = 40


class Line(Trend, Scaled):
    """A measure over time, or along another ordered field."""

    rolling: int | None = Field(None, ge=2, le=1000, description="Moving mean of N time units.")
    sort: Sort | None = None

    def draw(self, on: Drawing) -> Chart:
        summary = self.course(on, in_periods=bool(self.rolling))
        x, measured = summary.dimensions[0], summary.measures[0]
        if self.rolling:
            summary = rolling_mean(on, summary, self.rolling)
        height = summary.measures[0]
        labels = [dimension.output for dimension in summary.dimensions]
        order = summary.order("label" if x.continuous else self.sort or "label")
        result = on.result(summary.name, [*labels, height.output], order)
        values = result.values(height.output)
        if self.rolling and values and all(value is None for value in values):
            raise Invalid(
                "window_too_long",
                f"The data does not fill a window of {self.rolling}. Use a smaller rolling, or a "
                "finer time_unit.",
            )
        if x.continuous and not (self.rolling or self.cumulative):
            note_gaps(on, result, summary.dimensions, "has no point: the line runs across it")
        note_partial_end(on, result, x, measured)

        y = views.measure_axis(height, scale={"zero": measured.zero_when_empty})
        dots = result.rows is not None and len(set(result.values(x.output))) <= _DOTS_UP_TO
        mark: Json = {"type": "line", "point": dots or "transparent", "strokeJoin": "round"}
        if self.cumulative and x.continuous and not x.unit:
            mark["interpolate"] = "step-after"
        encoding = self.encoding(summary, result, y)
        if x.continuous and self.sort == "-label":
            encoding["x"]["scale"]["reverse"] = True
        return Chart(
            views.by_title(height.title, summary.dimensions),
            result,
            {"mark": mark, "encoding": encoding},
            f"A line chart. {views.extremes(result, height.output, labels)}",
            measured={"y": height.output},
            panels=self.panels(summary, result),
        )

    def check(self, on: Drawing) -> None:
        super().check(on)
        if self.sort in ("value", "-value") and not self._has_no_order(on):
            raise Invalid(
                "invalid_arguments",
                f"A line follows the order of {quoted(self.x)}. To sort by value, use a bar chart.",
            )
        if not self.rolling:
            return
        if self.cumulative:
            raise Invalid("invalid_arguments", "Give rolling or cumulative, not both.")
        target = on.field(self.x).column
        low, high = target.minimum, target.maximum
        span = high - low if isinstance(low, int | float) and isinstance(high, int | float) else 0
        in_periods = target.temporal and self.time_unit in (None, *PERIODS)
        if not (in_periods or (target.type == "integer" and span < MAX_ROWS / 10)):
            raise Invalid(
                "not_in_periods",
                f"A rolling mean needs equal steps along {quoted(self.x)}: dates by "
                f"{', '.join(PERIODS)}, or consecutive whole numbers such as years.",
            )

    def _has_no_order(self, on: Drawing) -> bool:
        along = on.field(self.x).column
        return not (along.temporal or along.numeric or self.cumulative)

    def fits(self, on: Drawing) -> bool:
        if self.rolling and most_groups(on, self.x, self.time_unit) <= self.rolling:
            return False
        return super().fits(on)
