"""Gaussian kernel density estimates, in one pass over the rows."""

from sqlglot import exp

from chartq_core.charts.bins import cell, extent
from chartq_core.charts.budgets import affordable_rows
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.spreads import Spread, grouped
from chartq_core.sql.trees import select, sql

_POINTS = 200
_FEWEST_POINTS = 20
_EXACT_UP_TO = 3000
_CELLS = 4 * _POINTS

# Close values merge into a clump, and its variance widens its kernel. The mean and the variance
# of the estimate are then unchanged, and its height is off by well under a thousandth of the peak.
_CLUMPS = """
SELECT COUNT(*) AS weight, AVG($v) AS centre, VAR_POP($v) AS variance,
       MIN($v) AS first_value, MAX($v) AS last_value
FROM $rows CROSS JOIN $extent GROUP BY $cell
"""
_MOMENTS = """
SELECT *, SUM(weight) OVER (PARTITION BY $keys) AS n,
       SUM(weight * centre) OVER (PARTITION BY $keys) / SUM(weight) OVER (PARTITION BY $keys)
           AS mean,
       MIN(first_value) OVER (PARTITION BY $within) AS low,
       MAX(last_value) OVER (PARTITION BY $within) AS high,
       MAX(last_value) OVER () - MIN(first_value) OVER () AS span,
       DENSE_RANK() OVER (ORDER BY $curve) AS curve
FROM $clumps
"""
_SIZED = """
SELECT *, SQRT(SUM(weight * (variance + POWER(centre - mean, 2))) OVER (PARTITION BY $keys)
               / GREATEST(n - 1, 1)) * POWER(n, -0.2) AS scott,
       CAST(LEAST($points, GREATEST($fewest, FLOOR($budget / MAX(curve) OVER ()))) AS INTEGER)
           AS steps,
       IF(span > 0, span, 1) AS reach
FROM $moments
"""
# A kernel narrower than a step could fall between two points. Equal values get a narrow peak.
_KERNELS = """
SELECT *, low - IF(span > 0, 0, $margin) AS start_at,
       IF(span > 0, high - low, 2 * $margin) / steps AS step,
       POWER(GREATEST(IF(scott > reach * 1e-12, scott, reach / 100),
                      (high - low) / steps, reach / $points), 2) + variance AS breadth
FROM $sized
"""
_CURVES = """
SELECT place, MIN(start_at + place * step) AS position,
       SUM(weight / n * EXP(-LEAST(POWER(start_at + place * step - centre, 2) / breadth, 1000) / 2)
           / SQRT(2 * PI() * breadth)) AS density
FROM (SELECT *, UNNEST(GENERATE_SERIES(0, steps)) AS place FROM $kernels) AS pairs
GROUP BY place
"""


def densities(
    on: Drawing, spread: Spread, log: bool, own_range: bool = False, figures: int = 1
) -> exp.Identifier:
    """A stage with the keys, and a `value` and its `density` at each `place` along each curve.

    Curves span all the values, or with `own_range` their group's. With `log`, a density is per
    decade. `figures` is how many more numbers the reply will hold for each point.
    """
    keys, value = spread.keys, spread.value
    clumps = select(
        _CLUMPS,
        v=sql("LOG10(value)" if log else "CAST(value AS DOUBLE)"),
        rows=spread.rows.name,
        extent=extent(on, spread.rows, value),
        cell=cell(value.column, _CELLS, _EXACT_UP_TO, log),
    )
    moments = select(
        _MOMENTS,
        keys=keys,
        within=keys if own_range else [],
        curve=keys or [sql("weight > 0")],
        clumps=on.stage("clumps", grouped(clumps, keys)),
    )
    budget = min(8000, affordable_rows(spread.groups, [value.field], figures))
    sized = select(
        _SIZED,
        keys=keys,
        points=_POINTS,
        fewest=_FEWEST_POINTS,
        budget=budget // 2 if own_range else budget,
        moments=on.stage("moments", moments),
    )
    kernels = select(
        _KERNELS, points=_POINTS, margin=0 if own_range else 0.5, sized=on.stage("sized", sized)
    )
    curves = grouped(select(_CURVES, kernels=on.stage("kernels", kernels)), keys)
    on.note(
        "Smoothed with a Gaussian kernel, of Scott's bandwidth but no narrower than can be drawn"
        + (", on the log scale." if log else ".")
    )
    placed = select(
        "SELECT *, $value AS value FROM $curves",
        value=sql("POWER(10, position)" if log else "position"),
        curves=on.stage("curves", curves),
    )
    return on.stage("densities", placed)
