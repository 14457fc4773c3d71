from chartq_core.charts.bins import cell, extent
from chartq_core.charts.budgets import affordable_rows
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.frames import count_rows
from chartq_core.charts.outputs import PERCENT, Json, Output, figure
from chartq_core.charts.spreads import Distributed, grouped, number, number_axis
from chartq_core.sql.trees import column, select, sql

_MOST_STEPS = 5000
_CELLS = 1000
_DOTS_UP_TO = 60

# A step stands at the greatest value of its cell, where the running count is the true one.
_STEPS = (
    "SELECT MAX(value) AS value, COUNT(*) AS weight FROM $rows CROSS JOIN $extent GROUP BY $cell"
)
_RUNNING = """
SELECT *, SUM(weight) OVER (PARTITION BY $keys ORDER BY value) AS reached,
       SUM(weight) OVER (PARTITION BY $keys) AS total,
       ROW_NUMBER() OVER (PARTITION BY $keys ORDER BY value) AS place,
       CAST(CEIL(COUNT(*) OVER () / $most) AS INTEGER) AS stride
FROM $steps
"""
_THINNED = "SELECT * FROM $running WHERE (place - 1) % stride = 0 OR reached = total"


class Ecdf(Distributed):
    """The share of rows at or below each value of a number."""

    def draw(self, on: Drawing) -> Chart:
        spread = self.spread(on)
        most = min(_MOST_STEPS, affordable_rows(spread.groups, [spread.value.field], figures=2))
        steps = select(
            _STEPS,
            rows=spread.rows.name,
            extent=extent(on, spread.rows, spread.value),
            cell=cell(spread.value.column, _CELLS, most, self.log),
        )
        stage = on.stage("steps", grouped(steps, spread.keys))
        running = on.stage("running", select(_RUNNING, keys=spread.keys, most=most, steps=stage))
        value = number(on, spread.value)
        share = on.output(
            "share", "Share at or below", sql("CAST(reached AS DOUBLE) / total"), format=PERCENT
        )
        count = on.output("count", "Rows at or below", sql("CAST(reached AS BIGINT)"))
        result = on.result(
            on.stage("thinned", select(_THINNED, running=running)),
            [value, *spread.labels, share, count],
            [*spread.order, column("value")],
        )
        total = count_rows(on, spread.rows)
        if total is None or total > most or spread.rows.repeats:
            on.note(f"Above {most:,} rows, close values share a step. Each step's share is exact.")

        encoding: Json = {
            "x": number_axis(value),
            "y": share.channel(scale={"domain": [0, 1]}),
        }
        dots = result.rows is not None and len(result.rows) <= _DOTS_UP_TO
        mark = {"type": "line", "interpolate": "step-after", "point": dots or "transparent"}
        middle = "" if spread.groups else _middle(result, value, share)
        view = {"mark": mark, "encoding": encoding}
        return spread.chart(
            "Cumulative distribution", result, view, f"A step chart.{middle}", value
        )


def _middle(result: Result, value: Output, share: Output) -> str:
    steps = zip(result.values(value), result.values(share), strict=True)
    return next(
        (f" {p:.0%} of rows are at or below {figure(v)}." for v, p in steps if p >= 0.5), ""
    )
