"""Tukey's box plot: a row for each box, then a row for each outlier."""

from dataclasses import replace

from chartq_core.charts import views
from chartq_core.charts.bins import cell, extent
from chartq_core.charts.budgets import affordable_rows
from chartq_core.charts.comparisons import Compared, middles
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.outputs import Json
from chartq_core.charts.spreads import grouped, number, same_group
from chartq_core.sql.trees import column, select, sql

from .quartiles import quartile_outputs, quartiles

_MOST_OUTLIERS = 3000
_ENDS = ("lower", "upper")

_JUDGED = """
SELECT a.*, q1, median, q3, groups,
       value BETWEEN q1 - 1.5 * (q3 - q1) AND q3 + 1.5 * (q3 - q1) AS inside
FROM $rows AS a JOIN $quartiles AS b ON $same
"""
# Outliers that would be drawn on top of each other merge into the one farthest from the box.
_MERGED = """
SELECT inside, q1, median, q3, COUNT(*) AS weight,
       CAST(MIN(value) AS DOUBLE) AS low_end, CAST(MAX(value) AS DOUBLE) AS high_end
FROM $judged CROSS JOIN $extent
GROUP BY inside, q1, median, q3, IF(inside, NULL, value > median), IF(inside, NULL, $cell)
"""
_MARKS = """
SELECT $columns, IF(inside, SUM(weight) OVER (PARTITION BY $keys), weight) AS n,
       IF(inside, LEAST(low_end, q1), NULL) AS lower, IF(inside, q1, NULL) AS q1,
       IF(inside, median, NULL) AS median, IF(inside, q3, NULL) AS q3,
       IF(inside, GREATEST(high_end, q3), NULL) AS upper,
       IF(inside, NULL, IF(low_end > median, high_end, low_end)) AS outlier
FROM $merged
"""


def boxes(chart: Compared, on: Drawing) -> Chart:
    spread = chart.compared(on)
    keys = spread.keys
    judged = select(
        _JUDGED,
        rows=spread.rows.name,
        quartiles=quartiles(on, spread),
        same=same_group(keys, "a", "b"),
    )
    most = min(_MOST_OUTLIERS, affordable_rows(spread.groups, [], figures=5))
    cells = sql("LEAST(400, CEIL($most / groups))", most=most)
    merged = select(
        _MERGED,
        judged=on.stage("judged", judged),
        extent=extent(on, spread.rows, spread.value),
        cell=cell(spread.value.column, cells, most, chart.log),
    )
    marks = select(
        _MARKS,
        columns=[*keys, column("inside")],
        keys=keys,
        merged=on.stage("merged", grouped(merged, keys)),
    )
    q1, median, q3 = quartile_outputs(on)
    lower, upper = (on.output(end, f"{end.title()} whisker", column(end)) for end in _ENDS)
    outlier = number(on, spread.value, column("outlier"), "outlier")
    count = on.output("count", "Number of rows", sql("CAST(n AS BIGINT)"))
    box = [*spread.labels, lower, q1, median, q3, upper, count]
    order = [*chart.order(spread, column("median")), sql("NOT inside"), column("outlier")]
    result = on.result(on.stage("marks", marks), [*box, outlier], order)
    on.note("A box spans the quartiles. Whiskers reach the last values within 1.5 box lengths.")
    pairs = list(zip(result.values(count), result.values(outlier), strict=True))
    total = sum(n for n, value in pairs if value is None)
    if result.rows is None or (total > most and any(n > 1 for n, v in pairs if v is not None)):
        on.note(f"Above {most:,} rows, outliers that lie close together are drawn as one point.")

    bands = chart.bands(spread, result)
    axis, hue, size = outlier, bands.colored(), bands.thickness
    tip = {"tooltip": views.tooltip(box)}
    stray = {"tooltip": views.tooltip([*spread.labels, outlier, replace(count, title="Rows")])}
    layers: list[Json] = [
        {"mark": {"type": "rule"}, "encoding": bands.span(axis, lower, q1) | tip},
        {"mark": {"type": "rule"}, "encoding": bands.span(axis, q3, upper) | tip},
        {
            "mark": {"type": "bar", "size": size, "opacity": 0.8},
            "encoding": bands.span(axis, q1, q3) | hue | tip,
        },
        {
            "mark": {"type": "tick", "style": "ink", "size": size, "thickness": 2, "opacity": 1},
            "encoding": bands.span(axis, median) | tip,
        },
        {
            "mark": {"type": "circle", "size": 20, "opacity": 0.55},
            "encoding": bands.span(axis, outlier) | hue | stray,
        },
    ]
    described = f"A box plot. {middles(result, median, spread)}"
    return bands.chart(f"Distribution of {axis.title}", axis, layers, described)
