"""A density mirrored about each group's place, with its quartiles inside."""

from chartq_core.charts import views
from chartq_core.charts.comparisons import Compared, middles
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.kernels import densities
from chartq_core.charts.outputs import Json
from chartq_core.charts.spreads import number, same_group
from chartq_core.sql.trees import column, select, sql

from .quartiles import quartile_outputs, quartiles

# Vega-Lite has no violin, so the rows trace each outline: up one side and down the other. A band
# runs from 0 to 1, and its colours share it. An outline's first row also holds the quartiles.
_WIDTHS = """
SELECT *, density / MAX(density) OVER (PARTITION BY $keys) AS breadth,
       DENSE_RANK() OVER (ORDER BY $slot) AS slot
FROM $densities
"""
_OUTLINES = """
SELECT a.*, side, side * (place + 1) AS turn,
       (slot - 0.5) / MAX(slot) OVER () AS axis, 0.45 * side * breadth / MAX(slot) OVER () AS reach,
       IF(place = 0 AND side = 1, q1, NULL) AS q1, IF(place = 0 AND side = 1, q3, NULL) AS q3,
       IF(place = 0 AND side = 1, median, NULL) AS median
FROM $widths AS a JOIN $quartiles AS b ON $same CROSS JOIN (VALUES (-1), (1)) AS sides (side)
"""


def violins(chart: Compared, on: Drawing) -> Chart:
    spread = chart.compared(on, positive=chart.log)
    dodged = spread.color if spread.color is not spread.category else None
    widths = select(
        _WIDTHS,
        keys=spread.keys,
        slot=dodged.order if dodged else sql("place >= 0"),
        densities=densities(on, spread, chart.log, own_range=True, figures=4),
    )
    outlines = select(
        _OUTLINES,
        widths=on.stage("widths", widths),
        quartiles=quartiles(on, spread),
        same=same_group(spread.keys, "a", "b"),
    )
    value = number(on, spread.value)
    density = on.output("density", "Density", column("density"))
    edge = on.output("edge", "Edge", sql("ROUND(axis + reach, 4)"))
    centre = on.output("centre", "Centre", sql("IF(median IS NULL, NULL, axis)"))
    q1, median, q3 = quartile_outputs(on)
    result = on.result(
        on.stage("outlines", outlines),
        [*spread.labels, value, density, edge, centre, q1, median, q3],
        [*chart.order(spread, column("median")), column("turn")],
    )
    on.note("Every violin has the same width. The bar inside spans the quartiles.")

    bands = chart.bands(spread, result)
    # With no category there is no band to be offset in, and the whole axis takes its place.
    channel = f"{bands.across}Offset" if spread.category else bands.across
    hidden: Json = {} if spread.category else {"axis": None}
    outline, middle = (
        {channel: output.channel(None, scale={"domain": [0, 1]}) | hidden}
        for output in (edge, centre)
    )
    tip = {"tooltip": views.tooltip([*spread.labels, q1, median, q3])}
    shape = {"type": "line", "interpolate": "linear-closed", "filled": True, "order": False}
    if spread.category:
        outline["detail"] = spread.category.output.channel(None)
    if spread.color:
        outline["color"] = bands.colored()["color"]
        outline["color"].setdefault("legend", {})["symbolType"] = "circle"
    layers: list[Json] = [
        {
            "mark": shape | {"opacity": 0.8},
            "encoding": bands.span(value, value, log=chart.log) | outline,
        },
        {
            "mark": {"type": "rule", "style": "ink", "strokeWidth": 2},
            "encoding": bands.span(value, q1, q3) | middle | tip,
        },
        {
            "mark": {"type": "circle", "style": "ink", "size": 45, "opacity": 1},
            "encoding": bands.span(value, median) | middle | tip,
        },
    ]
    described = f"A violin plot. {middles(result, median, spread)}"
    return bands.chart(f"Distribution of {value.title}", value, layers, described)
