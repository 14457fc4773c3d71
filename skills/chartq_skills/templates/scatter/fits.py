"""A least-squares line for each group, fitted to every point, whether it is drawn or not."""

from dataclasses import dataclass

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Frame
from chartq_core.charts.outputs import figure
from chartq_core.charts.spreads import grouped, same_group
from chartq_core.sql.trees import select

_LINES = """
SELECT IF(MAX(x) > MIN(x), REGR_SLOPE(y, x), NULL) AS slope, AVG(x) AS mean_x, AVG(y) AS mean_y,
       IF(MAX(x) > MIN(x) AND MAX(y) > MIN(y), POWER(CORR(y, x), 2), NULL) AS r2
FROM $rows
"""
_FITTED = """
SELECT a.*, mean_y + slope * (x - mean_x) AS fitted FROM $drawn AS a JOIN $lines AS b ON $same
"""


@dataclass(frozen=True)
class Fit:
    points: exp.Identifier
    """The drawn points, each with the line's height there as `fitted`."""
    caption: str


def fit(on: Drawing, rows: Frame, drawn: exp.Identifier, groups: list[Dimension]) -> Fit:
    keys = [group.column for group in groups]
    lines = on.stage("lines", grouped(select(_LINES, rows=rows.name), keys))
    fitted = select(_FITTED, drawn=drawn, lines=lines, same=same_group(keys, "a", "b"))
    if drawn != rows.name:
        on.note("A line is fitted to all the points, not just to the sample.")
    caption = "Least-squares line for each group" if groups else _equation(on, lines)
    return Fit(on.stage("fitted", fitted), caption)


def _equation(on: Drawing, lines: exp.Identifier) -> str:
    found = on.probe(select("SELECT slope, mean_y - slope * mean_x, r2 FROM $lines", lines=lines))
    if not found:
        return "Least-squares line"
    slope, intercept, r2 = found[0]
    if slope is None:
        on.note("No line can be fitted, as every point has the same x.")
        return ""
    line = f"y = {figure(slope)} x {'−' if intercept < 0 else '+'} {figure(abs(intercept))}"
    return f"Least-squares line: {line}" + ("" if r2 is None else f", R² = {r2:.3f}")
