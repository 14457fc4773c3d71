"""A repeatable sample of a frame, for charts that draw one mark for each row."""

from collections.abc import Sequence

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Frame, Pick, count_rows
from chartq_core.sql.trees import select

MAX_POINTS = 5000


def sample(
    on: Drawing,
    rows: Frame,
    picks: Sequence[Pick],
    groups: Sequence[Dimension | None],
    most: int = MAX_POINTS,
) -> exp.Identifier:
    """A stage with the picks and groups of about `most` rows, and at least one of every group.

    Rows are drawn by a hash of their values and of their place among equal rows, so the sample is
    the same on every run, whatever order the engine reads them in.
    """
    total = count_rows(on, rows)
    if total is not None and total <= most and not rows.repeats:
        return rows.name
    keys = [group.column for group in groups if group]
    columns = [*(pick.column for pick in picks), *keys]
    drawn = on.stage(
        "lots",
        select(
            "SELECT $columns, HASH($columns, ROW_NUMBER() OVER (PARTITION BY $columns)) AS lot"
            " FROM $rows",
            columns=columns,
            rows=rows.name,
        ),
    )
    cutoff = "SELECT MAX(lot) FROM (SELECT lot FROM $lots ORDER BY lot LIMIT $most) AS lowest"
    kept = select(
        "SELECT $columns FROM $lots WHERE lot <= ($cutoff)",
        columns=columns,
        lots=drawn,
        cutoff=select(cutoff, lots=drawn, most=most),
    )
    if keys:
        firsts = select("SELECT MIN(lot) FROM $lots GROUP BY $keys", lots=drawn, keys=keys)
        rare = exp.In(this=exp.column("lot"), query=exp.Subquery(this=firsts))
        kept.set("where", exp.Where(this=exp.or_(kept.args["where"].this, rare)))
    every = ", keeping every group" if keys else ""
    if total is None or total <= most:
        on.note(f"Above {most:,} points, a repeatable random sample is drawn{every}.")
    else:
        on.note(f"A repeatable random sample of about {most:,} of {total:,} rows is drawn{every}.")
    return on.stage("sampled", kept)
