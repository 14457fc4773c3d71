from typing import Literal

from pydantic import Field
from sqlglot import exp

from chartq_core.charts import views
from chartq_core.charts.comparisons import Compared, middles
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.outputs import Json
from chartq_core.charts.spreads import grouped
from chartq_core.sql.trees import column, select, sql

from .student import critical_t

Error = Literal["ci", "ci90", "ci99", "se", "sd"]

_LEVELS = {"ci": 0.95, "ci90": 0.9, "ci99": 0.99}
_MOMENTS = "SELECT AVG(value) AS mean, STDDEV_SAMP(value) AS sd, COUNT(*) AS n FROM $rows"


class Interval(Compared):
    """The mean of a number by category, with error bars."""

    error: Error = Field("ci", description="ci is 95%.")

    def draw(self, on: Drawing) -> Chart:
        spread = self.compared(on)
        moments = grouped(select(_MOMENTS, rows=spread.rows.name), spread.keys)
        margin, meaning = _margin(self.error)
        margins = select(
            "SELECT *, IF(n > 1, $margin, NULL) AS margin FROM $moments",
            margin=margin,
            moments=on.stage("moments", moments),
        )
        field = spread.value.field
        mean = on.output(f"mean_{field.column.name}", f"Average {field.label}", column("mean"))
        lower = on.output("lower", "From", sql("mean - margin"))
        upper = on.output("upper", "To", sql("mean + margin"))
        count = on.output("count", "Number of rows", column("n"))
        outputs = [*spread.labels, mean, lower, upper, count]
        result = on.result(on.stage("margins", margins), outputs, self.order(spread, mean.value))
        on.note(f"Bars show {meaning}.")
        if result.rows is None or 1 in result.values(count):
            on.note("A group of one row has no error bar.")

        bands = self.bands(spread, result)
        rest = bands.colored() | {"tooltip": views.tooltip(outputs)}
        cap = {"type": "tick", "size": min(12, bands.thickness), "thickness": 1.5, "opacity": 1}
        marks: list[tuple[Json, Json]] = [
            ({"type": "rule", "strokeWidth": 1.5}, bands.span(mean, lower, upper)),
            (cap | {"style": "soft"}, bands.span(mean, lower)),
            (cap | {"style": "soft"}, bands.span(mean, upper)),
            ({"type": "circle", "size": 70, "opacity": 1}, bands.span(mean, mean)),
        ]
        layers = [{"mark": mark, "encoding": place | rest} for mark, place in marks]
        described = f"Means, with bars that show {meaning}. {middles(result, mean, spread)}"
        return bands.chart(mean.title, mean, layers, described, caption=f"Bars show {meaning}")


def _margin(error: Error) -> tuple[exp.Expr, str]:
    if error == "sd":
        return column("sd"), "one standard deviation either way"
    if error == "se":
        return sql("sd / SQRT(n)"), "one standard error either way"
    margin = sql("$t * sd / SQRT(n)", t=critical_t(_LEVELS[error], sql("n - 1")))
    return margin, f"the {_LEVELS[error]:.0%} confidence interval of the mean (Student's t)"
