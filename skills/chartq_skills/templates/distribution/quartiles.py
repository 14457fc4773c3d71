"""Exact quartiles of each group, interpolated as NumPy does by default."""

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.outputs import Output
from chartq_core.charts.spreads import Spread, grouped
from chartq_core.sql.trees import column, select

_TITLES = {"q1": "First quartile", "median": "Median", "q3": "Third quartile"}
# One call finds all three in a single pass over a group's values.
_LISTED = "SELECT QUANTILE_CONT(CAST(value AS DOUBLE), [0.25, 0.5, 0.75]) AS cuts FROM $rows"


def quartiles(on: Drawing, spread: Spread) -> exp.Identifier:
    """A stage with the keys, `q1`, `median`, `q3`, and the number of `groups`."""
    query = select(
        "SELECT $named, COUNT(*) OVER () AS groups FROM ($listed) AS listed",
        named=[
            *spread.keys,
            *select("SELECT cuts[1] AS q1, cuts[2] AS median, cuts[3] AS q3").selects,
        ],
        listed=grouped(select(_LISTED, rows=spread.rows.name), spread.keys),
    )
    return on.stage("quartiles", query)


def quartile_outputs(on: Drawing) -> list[Output]:
    return [on.output(role, title, column(role)) for role, title in _TITLES.items()]
