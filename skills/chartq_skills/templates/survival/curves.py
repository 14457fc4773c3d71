"""The life table of each stratum, and the curve and band that follow from it."""

from dataclasses import dataclass
from statistics import NormalDist

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.outputs import figure
from chartq_core.charts.spreads import grouped
from chartq_core.sql.trees import column, select, sql

from .subjects import Subjects

_USABLE = "duration >= 0 AND event IS NOT NULL AND weight > 0"
# Whoever outlasts the horizon leaves there, with neither an event nor a censor tick.
_LEAVING = """
SELECT $time AS time, SUM(weight) AS leaving,
       SUM(IF($seen AND event = 1, weight, 0)) AS events,
       SUM(IF($seen AND event = 0, weight, 0)) AS censored
FROM $subjects WHERE $usable GROUP BY 1
"""
_ORIGINS = "SELECT 0, 0, 0, 0 FROM $leaving HAVING MIN(time) > 0"
# The plain fraction is the same product, but nobody leaves its pool except by the event.
_AT_RISK = """
SELECT *, SUM(leaving) OVER later AS at_risk,
       SUM($pooled) OVER later + SUM(leaving - $pooled) OVER (PARTITION BY $keys) AS pool
FROM $table WINDOW later AS (PARTITION BY $keys ORDER BY time DESC)
"""
_PRODUCT = """
SELECT *, SUM(IF(events < pool, LN(1 - CAST(events AS DOUBLE) / pool), 0)) OVER sofar AS log_s,
       SUM(IF(events < pool, CAST(events AS DOUBLE) / pool / (pool - events), 0)) OVER sofar
           AS greenwood,
       SUM(events) OVER sofar AS events_yet, SUM(censored) OVER sofar AS censored_yet,
       LEAD(time) OVER sofar AS next_time, MAX(time) OVER () AS last_time, COUNT(*) OVER () AS steps
FROM $risks WINDOW sofar AS (PARTITION BY $keys ORDER BY time)
"""
# A thinned curve keeps its ends, its median, and the last time in each of `cells` equal spans.
_KEPT = """
SELECT *, IF(events < pool, EXP(log_s), 0) AS survival,
       IF(log_s < 0, EXP(LEAST($z * SQRT(greenwood) / -log_s, 50)), 1) AS power,
       events_yet - LAG(events_yet, 1, 0) OVER sofar AS new_events,
       censored_yet - LAG(censored_yet, 1, 0) OVER sofar AS new_censored
FROM $product
WHERE steps <= $most OR time = 0 OR next_time IS NULL
   OR CEIL(time / last_time * $cells) < CEIL(next_time / last_time * $cells)
   OR (EXP(log_s) <= 0.5 + 1e-12 AND EXP(log_s) * pool / NULLIF(pool - events, 0) > 0.5 + 1e-12)
WINDOW sofar AS (PARTITION BY $keys ORDER BY time)
"""


@dataclass(frozen=True)
class Curves:
    leaving: exp.Identifier
    """A stage with how many are `leaving` at every `time`, and how many of those are `events`."""
    drawn: exp.Identifier
    """A stage with `time`, `survival`, `power` (the band is survival to it and to its inverse),
    `at_risk`, `new_events` and `new_censored`."""


def curves(
    on: Drawing,
    subjects: Subjects,
    keys: list[exp.Expr],
    horizon: float | None,
    censoring: bool,
    most: int,
    strata: int,
) -> Curves:
    """About `most` rows at most, shared by up to `strata` curves."""
    _note_unusable(on, subjects)
    time = sql("CAST(duration AS DOUBLE)")
    limit = sql("CAST($horizon AS DOUBLE)", horizon=repr(horizon))
    counted = select(
        _LEAVING,
        time=sql("LEAST($time, $limit)", time=time, limit=limit) if horizon else time,
        seen=sql("$time <= $limit", time=time, limit=limit) if horizon else exp.true(),
        subjects=subjects.name,
        usable=sql(_USABLE),
    )
    leaving = on.stage("leaving", grouped(counted, keys))
    origins = select(_ORIGINS, leaving=leaving).select(*keys).group_by(*keys)
    table = sql(
        "SELECT * FROM $leaving UNION ALL SELECT * FROM $origins",
        leaving=leaving,
        origins=on.stage("origins", origins),
    )
    pooled = column("leaving" if censoring else "events")
    risks = select(_AT_RISK, pooled=pooled, keys=keys, table=on.stage("life_table", table))
    product = select(_PRODUCT, keys=keys, risks=on.stage("risks", risks))
    kept = select(
        _KEPT,
        z=NormalDist().inv_cdf(0.975),
        keys=keys,
        most=most,
        cells=min(1000, most // strata),
        product=on.stage("product", product),
    )
    return Curves(leaving, on.stage("curves", kept))


def _note_unusable(on: Drawing, subjects: Subjects) -> None:
    if subjects.clean:
        return
    causes = [f"no {subjects.duration_label}", "a negative duration", "an unknown outcome"]
    query = select(
        "SELECT SUM(IF(duration IS NULL, weight, 0)), SUM(IF(duration < 0, weight, 0)),"
        " SUM(IF(duration >= 0 AND event IS NULL, weight, 0)),"
        " COUNT(*) FILTER (WHERE weight IS NULL OR weight < 0) FROM $subjects",
        subjects=subjects.name,
    )
    if (found := on.probe(query)) is None:
        on.note(f"Any subjects with {causes[0]}, {causes[1]} or {causes[2]} are left out.")
        return
    *counts, uncounted = found[0]
    for count, cause in zip(counts, causes, strict=True):
        if count:
            noun, verb = ("subject", "is") if count == 1 else ("subjects", "are")
            on.note(f"{figure(count)} {noun} with {cause} {verb} left out.")
    if uncounted:
        on.note(f"Rows with a missing or negative count are left out ({uncounted:,}).")
