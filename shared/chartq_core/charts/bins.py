"""Equal bins over a number. A bin holds its lower edge; only the last holds its upper one too."""

from dataclasses import dataclass

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Frame, Pick
from chartq_core.charts.splits import MAX_CATEGORIES
from chartq_core.errors import Invalid
from chartq_core.sql.trees import select, sql

# Each rule gives the first edge, the width and the number of bins, from `low`, `high` and `n`.
_EXACT = """
SELECT low AS origin, IF(high > low, (high - low) / $bins, 1) AS width,
       IF(high > low, $bins, 1) AS bins
FROM $extent WHERE low IS NOT NULL
"""
_OF_WIDTH = """
SELECT FLOOR(low / width + 1e-9) * width AS origin, width,
       CAST(FLOOR(high / width + 1e-9) - FLOOR(low / width + 1e-9) AS INTEGER) + 1 AS bins
FROM ($widths) AS c
"""
_GIVEN_WIDTH = (
    "SELECT low, high, CAST($width AS DOUBLE) AS width FROM $extent WHERE low IS NOT NULL"
)
_ROUND_WIDTH = """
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
"""


@dataclass(frozen=True)
class Bins:
    grid: exp.Identifier
    """A stage of one row: `origin`, `width` and `bins`. It has none if there are no values."""
    index: exp.Expr
    """A value's bin, from 0, in a query that reads both the frame and the grid."""
    raw_index: exp.Expr
    """The same, but cheaper: it is not whole in type, and must go through `held` once grouped."""

    @staticmethod
    def held(raw_index: exp.Expr) -> exp.Expr:
        """Keep the greatest value, which may lie on the last edge, in the last bin."""
        return sql("GREATEST(0, LEAST(CAST($raw AS INTEGER), bins - 1))", raw=raw_index)

    @staticmethod
    def edge(index: exp.Expr, log: bool = False) -> exp.Expr:
        """The lower edge of a bin, without the noise of binary fractions."""
        edge = sql(
            "ROUND(origin + $index * width, 10 - CAST(FLOOR(LOG10(width)) AS INTEGER))", index=index
        )
        return sql("POWER(10, $edge)", edge=edge) if log else edge


def equal_bins(
    on: Drawing,
    rows: Frame,
    pick: Pick,
    count: int | None,
    log: bool = False,
    width: float | None = None,
) -> Bins:
    """Exactly `count` bins from the least value to the greatest, or else bins whose edges are
    multiples of `width`, or of a round number.

    With `log` they are equal on a logarithmic scale, and every value must be positive.
    """
    span, value = extent(on, rows, pick), sql("LOG10($v)" if log else "$v", v=pick.column)
    if log:
        logs = "SELECT LOG10(low) AS low, LOG10(high) AS high, n FROM $span"
        span = on.stage("decades", select(logs, span=span))
    finest = 0 if log or pick.field.column.type == "number" else 1
    if width:
        _require_few(on, span, pick, width)
    widths = select(
        _GIVEN_WIDTH if width else _ROUND_WIDTH, extent=span, width=repr(width), finest=finest
    )
    grid = select(_EXACT if count else _OF_WIDTH, extent=span, bins=count, widths=widths)
    # The allowance puts 0.3 in the bin that starts there, though 0.3 / 0.1 falls just short of 3.
    raw = sql("FLOOR(($v - origin) / width + 1e-9)", v=value)
    return Bins(on.stage("grid", grid), Bins.held(raw), raw)


def _require_few(on: Drawing, span: exp.Identifier, pick: Pick, width: float) -> None:
    profiled = [[pick.field.column.minimum, pick.field.column.maximum]]
    [(low, high)] = on.probe(select("SELECT low, high FROM $span", span=span)) or profiled
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        return
    if (least := (high - low) / (MAX_CATEGORIES - 1)) > width:
        raise Invalid(
            "too_many_bins",
            f"A width of {width:g} gives more than {MAX_CATEGORIES} bins. Use {least:.3g} or more.",
        )


def extent(on: Drawing, rows: Frame, pick: Pick) -> exp.Identifier:
    """A stage of one row: the `low`, `high` and `n` of a number. The profile may spare a scan."""
    target = pick.field.column
    low, high = target.minimum, target.maximum
    profiled = isinstance(low, int | float) and isinstance(high, int | float)
    own = pick.field.table is rows.table and not pick.field.path
    if rows.whole and own and profiled and on.data.has_rows and not rows.repeats:
        query = select(
            "SELECT CAST($low AS DOUBLE) AS low, CAST($high AS DOUBLE) AS high, $n AS n",
            low=repr(low),
            high=repr(high),
            n=(rows.table.rows or 0) - (target.missing or 0),
        )
    else:
        query = select(
            "SELECT CAST(MIN($v) AS DOUBLE) AS low, CAST(MAX($v) AS DOUBLE) AS high, COUNT($v) AS n"
            " FROM $rows",
            v=pick.column,
            rows=rows.name,
        )
    return on.stage("extent", query)


def cell(value: exp.Expr, cells: exp.Expr | int, exact: exp.Expr | int, log: bool) -> exp.Expr:
    """A key that merges values too close to tell apart on an axis, in a query that reads `extent`.

    The axis is cut into `cells` steps. Among no more than `exact` values, only equal ones merge.
    """
    warp = "IF(low > 0, LN($v), SIGN($v) * LN(1 + ABS($v)))" if log else "$v"
    number = sql("CAST($v AS DOUBLE)", v=value)
    at, start, end = (sql(warp, v=node) for node in (number, sql("low"), sql("high")))
    return sql(
        "IF(n <= $exact OR high = low, $number, FLOOR(($at - $start) / ($end - $start) * $cells))",
        exact=exact,
        number=number,
        at=at,
        start=start,
        end=end,
        cells=cells,
    )
