from collections import Counter
from typing import Any

from pydantic import Field

from chartq_core.charts.bins import equal_bins
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.outputs import COUNT_TICKS, Json, figure
from chartq_core.charts.parameters import Count
from chartq_core.charts.spreads import Distributed, grouped, number, number_axis
from chartq_core.errors import Invalid
from chartq_core.sql.trees import column, select, sql

_TALLIED = "SELECT $index AS raw, COUNT(*) AS n FROM $rows CROSS JOIN $grid GROUP BY 1"
_COUNTED = "SELECT $bin AS bin, SUM(n) AS n FROM $tallied CROSS JOIN $grid GROUP BY 1"
_FILLED_BINS = "SELECT * FROM $counted CROSS JOIN $grid"
_EVERY_BIN = """
SELECT origin, width, bin, COALESCE(n, 0) AS n
FROM (SELECT *, UNNEST(GENERATE_SERIES(0, bins - 1)) AS bin FROM $grid) AS every_bin
LEFT JOIN $counted USING (bin)
"""


class Histogram(Distributed):
    """How the values of one number are distributed."""

    bins: Count | None = Field(None, description="By default, bins have round edges.")
    width: float | None = Field(None, gt=0, allow_inf_nan=False, description="Of a bin.")

    def draw(self, on: Drawing) -> Chart:
        if self.width and (self.bins or self.log):
            raise Invalid("invalid_arguments", "width goes with neither bins nor log.")
        spread = self.spread(on, positive=self.log)
        bins = equal_bins(on, spread.rows, spread.value, self.bins, self.log, self.width)
        tallied = select(_TALLIED, index=bins.raw_index, rows=spread.rows.name, grid=bins.grid)
        stage = on.stage("tallied", grouped(tallied, spread.keys))
        counted = select(_COUNTED, bin=bins.held(column("raw")), tallied=stage, grid=bins.grid)
        placed = select(
            _FILLED_BINS if spread.groups else _EVERY_BIN,
            counted=on.stage("counted", grouped(counted, spread.keys)),
            grid=bins.grid,
        )
        start = number(on, spread.value, bins.edge(column("bin"), self.log), "bin_start")
        end = on.output(
            "bin_end", "up to", bins.edge(sql("bin + 1"), self.log), format=start.format
        )
        count = on.output("count", "Number of rows", sql("CAST(n AS BIGINT)"))
        outputs = [start, end, *spread.labels, count]
        result = on.result(on.stage("placed", placed), outputs, [column("bin"), *spread.order])
        totals: Counter[float] = Counter()
        for edge, rows in zip(result.values(start), result.values(count), strict=True):
            totals[edge] += rows
        if len(totals) > 1 and max(totals.values()) > 0.9 * totals.total() and not self.log:
            on.note(
                "One bin holds over 90% of the rows. A log scale, or a filter that leaves out the "
                "extreme values, would show more."
            )

        narrow = len(totals) > (40 if spread.facet else 100)
        # A lone bin would fill the whole plot.
        scale = {"nice": False, "padding": 0 if len(totals) != 1 else 80 if spread.facet else 230}
        encoding: Json = {
            "x": number_axis(start, self.log, bin="binned", scale=scale, axis={"grid": False}),
            "x2": {"field": end.name},
            "y": count.channel(stack="zero", axis=COUNT_TICKS),
        }
        view = {"mark": {"type": "bar", "binSpacing": 0 if narrow else 1}, "encoding": encoding}
        described = "A histogram."
        for edge, rows in totals.most_common(1):
            described += f" The fullest bin starts at {figure(edge)}, with a count of {rows:,}."
        return spread.chart("Distribution", result, view, described, start)

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        if self.width and parameter == "value":
            return [self.value]  # The width is in this field's unit.
        barred = ("bins", "log") if self.width else ("width",) if self.bins or self.log else ()
        return None if parameter in barred else super().choices(parameter, usual, on)
