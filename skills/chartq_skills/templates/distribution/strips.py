"""A tick for each row."""

from dataclasses import replace

from chartq_core.charts import views
from chartq_core.charts.comparisons import Compared
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.samples import sample
from chartq_core.charts.spreads import number


def strips(chart: Compared, on: Drawing) -> Chart:
    spread = chart.compared(on)
    rows = replace(spread.rows, whole=spread.rows.whole and not spread.value.field.may_be_missing)
    ticks = sample(on, rows, [spread.value], spread.groups)
    value = number(on, spread.value)
    order = [*chart.order(spread, value.value), value.value]
    result = on.result(ticks, [*spread.labels, value], order)

    bands = chart.bands(spread, result)
    crowded = result.rows is None or len(result.rows) > 150 * bands.count * bands.slots
    mark = {"type": "tick", "size": bands.thickness, "opacity": 0.25 if crowded else 0.6}
    tip = {"tooltip": views.tooltip(result.outputs)}
    layer = {"mark": mark, "encoding": bands.span(value, value) | bands.colored() | tip}
    extremes = views.extremes(result, value, spread.labels) if spread.groups else ""
    return bands.chart(
        f"Distribution of {value.title}", value, [layer], f"A strip plot. {extremes}"
    )
