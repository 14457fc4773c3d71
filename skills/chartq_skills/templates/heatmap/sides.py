"""One side of a heatmap: categories, periods, or bins of a number."""

from dataclasses import dataclass

from sqlglot import exp

from chartq_core.charts import views
from chartq_core.charts.bins import Bins, equal_bins
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing, Result
from chartq_core.charts.frames import Pick, frame
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.outputs import YEAR, Json, Output
from chartq_core.charts.splits import presence_path, split
from chartq_core.charts.time_units import TimeUnit
from chartq_core.data.roles import is_year
from chartq_core.sql.trees import column, select, sql

_LISTED_UP_TO = 31


@dataclass(frozen=True)
class Side:
    dimension: Dimension
    end: Output | None = None
    """The upper edge of a bin."""

    @property
    def outputs(self) -> list[Output]:
        return [self.dimension.output, *([self.end] if self.end else [])]

    def cells(self, result: Result) -> int:
        starts = result.values(self.dimension.output)
        if self.end and starts:
            ends = result.values(self.end)
            return int((max(ends) - min(starts)) / (ends[0] - starts[0]) + 0.5)
        return len(set(starts)) or self.dimension.count or _LISTED_UP_TO

    def channels(self, name: str, result: Result, length: int) -> Json:
        if self.end is None:
            channel = views.category_axis(self.dimension, result, name == "x", length)
            channel["axis"]["domain"] = False
            return {name: channel}
        start = self.dimension.output.channel(
            bin="binned", scale={"zero": False}, axis={"grid": False}
        )
        return {name: start, f"{name}2": {"field": self.end.name}}


def is_binned(on: Drawing, reference: str) -> bool:
    if presence_path(on, reference) or on.table.cube:
        return False
    target = on.field(reference).column
    few = target.distinct is not None and target.distinct <= _LISTED_UP_TO
    return target.numeric and target.role == "measure" and not few


def side(
    on: Drawing,
    role: str,
    reference: str,
    time_unit: TimeUnit | None,
    grouping: Grouping | None,
    bins: int | None,
) -> Side:
    if time_unit or grouping or not is_binned(on, reference):
        return Side(split(on, role, reference, time_unit=time_unit, grouping=grouping))
    field = on.field(reference)
    raw = Pick(role, field)
    grid = equal_bins(on, frame(on, [raw], [field]), raw, bins)

    def index(node: exp.Expr) -> exp.Expr:
        inner = _on_grid(grid, grid.index).transform(
            lambda n: node.copy() if n == raw.column else n
        )
        return sql("IF($node IS NULL, NULL, $index)", node=node, index=inner)

    shown = YEAR if is_year(field.column) else None
    lower, upper = column(role), sql("$index + 1", index=column(role))
    name, label = field.column.name, field.label
    start = on.output(name, label, _on_grid(grid, grid.edge(lower)), format=shown)
    end = on.output(f"{name}_end", f"{label} up to", _on_grid(grid, grid.edge(upper)), format=shown)
    return Side(Dimension(Pick(role, field, index), start, bins, ordered=True, merges=True), end)


def _on_grid(grid: Bins, node: exp.Expr) -> exp.Expr:
    """Read the grid's columns through subqueries, so that no join is needed."""

    def read(part: exp.Expr) -> exp.Expr:
        if isinstance(part, exp.Column) and part.name in ("origin", "width", "bins"):
            return select("SELECT $part FROM $grid", part=part, grid=grid.grid).subquery()
        return part

    return node.transform(read)
