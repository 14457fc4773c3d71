"""Equal bins over a number. A bin holds its lower edge; only the last holds its upper one too."""

from dataclasses import dataclass

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Frame, Pick
from chartq_core.sql.trees import select, sql

# Each rule gives the first edge, the width and the number of bins, from `low`, `high` and `n`.
_EXACT = """
SELECT low AS origin, IF(high > low, (high - low) / $bins, 1) AS width,
       IF(high > low, $bins, 1) AS bins
FROM $extent WHERE low IS NOT NULL
"""
_ROUND = """
SELECT FLOOR(low / width + 1e-9) * width AS origin, width,
       CAST(FLOOR(high / width + 1e-9) - FLOOR(low / width + 1e-9) AS INTEGER) + 1 AS bins
FROM (
    SELECT low, high, GREATEST($finest, power * CASE
        WHEN rough / power <= 1.2 THEN 1 WHEN rough / power <= 2.5 THEN 2
        WHEN rough / power <= 6 THEN 5 ELSE 10 END) AS width
    FROM (
        SELECT *, POWER(10, FLOOR(LOG10(rough))) AS power
        FROM (
            SELECT *, IF(high > low, (high - low) / LEAST(40, GREATEST(6, 2 * CBRT(n))), 1) AS rough
            FROM $extent WHERE low IS NOT NULL
        ) AS a
    ) AS b
) AS c
"""


@dataclass(frozen=True)
class Bins:
    grid: exp.Identifier
    """A stage of one row: `origin`, `width` and `bins`. It has none if there are no values."""
    index: exp.Expr
    """A value's bin, from 0, in a query that reads both the frame and the grid."""

    @staticmethod
    def edge(index: exp.Expr) -> exp.Expr:
        """The lower edge of a bin, without the noise of binary fractions."""
        return sql(
            "ROUND(origin + $index * width, 10 - CAST(FLOOR(LOG10(width)) AS INTEGER))", index=index
        )


def equal_bins(on: Drawing, rows: Frame, pick: Pick, count: int | None) -> Bins:
    """Exactly `count` bins from the least value to the greatest, or else bins with round edges."""
    target = pick.field.column
    low, high = target.minimum, target.maximum
    profiled = isinstance(low, int | float) and isinstance(high, int | float)
    if rows.whole and profiled and on.data.has_rows and not rows.repeats:
        extent = select(
            "SELECT CAST($low AS DOUBLE) AS low, CAST($high AS DOUBLE) AS high, $n AS n",
            low=repr(low),
            high=repr(high),
            n=(rows.table.rows or 0) - (target.missing or 0),
        )
    else:
        extent = select(
            "SELECT CAST(MIN($v) AS DOUBLE) AS low, CAST(MAX($v) AS DOUBLE) AS high, COUNT($v) AS n"
            " FROM $rows",
            v=pick.column,
            rows=rows.name,
        )
    finest = 0 if target.type == "number" else 1
    stage = on.stage("extent", extent)
    grid = select(_EXACT if count else _ROUND, extent=stage, bins=count, finest=finest)
    # The allowance puts 0.3 in the bin that starts there, though 0.3 / 0.1 falls just short of 3.
    index = sql(
        "LEAST(CAST(FLOOR(($v - origin) / width + 1e-9) AS INTEGER), bins - 1)", v=pick.column
    )
    return Bins(on.stage("grid", grid), index)
