"""The life table of each stratum, and the curve and band that follow from it."""

from dataclasses import dataclass
from statistics import NormalDist

from sqlglot import exp

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.outputs import figure
from chartq_core.charts.spreads import grouped, same_group
from chartq_core.sql.trees import column, select, sql

from .subjects import Subjects

_USABLE = "duration >= 0 AND event IS NOT NULL AND weight > 0"
# Whoever outlasts the horizon leaves there, with neither an event nor a censor tick.
_LEAVING = """
SELECT $time AS time, SUM($weight) AS leaving,
       SUM(IF($seen AND event = 1, $weight, 0)) AS events,
       SUM(IF($seen AND event = 0, $weight, 0)) AS censored
FROM $subjects WHERE $usable GROUP BY 1
"""
_TOTALS = """
SELECT MIN(time) AS first_time, MAX(MAX(time)) OVER () AS last_time, SUM(COUNT(*)) OVER () AS steps,
       SUM(leaving) AS total, SUM(leaving - $pooled) AS spared
FROM $leaving
"""
# The plain fraction is the same product, but nobody leaves its pool except by the event.
_RISKS = """
SELECT a.*, last_time, steps, spared + pooled AS pool
FROM (
    SELECT *, SUM(leaving) OVER later AS at_risk, SUM($pooled) OVER later AS pooled
    FROM $leaving WINDOW later AS (PARTITION BY $keys ORDER BY time DESC ROWS UNBOUNDED PRECEDING)
) AS a JOIN $totals AS b ON $same
"""
_PRODUCT = """
SELECT *, SUM(term) OVER (PARTITION BY $keys ORDER BY time ROWS UNBOUNDED PRECEDING) AS log_s
FROM (SELECT *, LN(IF(events < pool, 1 - events / pool, 1e-300)) AS term FROM $risks) AS terms
"""
# Too many times are thinned to the last in each of `cells` equal spans, and the median's.
_THINNED = """
SELECT MAX(time) AS time, MIN(at_risk) AS at_risk, SUM(events) AS events, SUM(censored) AS censored,
       MIN(log_s) AS log_s, SUM(IF(events < pool, events / pool / (pool - events), 0)) AS variance
FROM $product
GROUP BY IF(steps <= $most, time, CEIL(time / last_time * $cells)), log_s - term > LN(0.5) + 1e-12
"""
_ORIGINS = "SELECT 0, total, 0, 0, 0, 0 FROM $totals WHERE first_time > 0"
_CURVES = """
SELECT *, EXP(log_s) AS survival, IF(log_s < 0, EXP(LEAST(
    $z * SQRT(SUM(variance) OVER (PARTITION BY $keys ORDER BY time)) / -log_s, 50
)), 1) AS power
FROM (SELECT * FROM $thinned UNION ALL SELECT * FROM $origins) AS every_time
"""


@dataclass(frozen=True)
class Curves:
    leaving: exp.Identifier
    """A stage with how many are `leaving` at every `time`, and how many of those are `events`."""
    drawn: exp.Identifier
    """A stage with `time`, `survival`, `power` (the band is survival to it and to its inverse),
    `at_risk`, `events` and `censored`."""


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
        weight=sql("CAST(weight AS DOUBLE)"),
        subjects=subjects.name,
        usable=sql(_USABLE),
    )
    leaving = on.stage("leaving", grouped(counted, keys))
    pooled = column("leaving" if censoring else "events")
    totals = on.stage("totals", grouped(select(_TOTALS, pooled=pooled, leaving=leaving), keys))
    same = same_group(keys, "a", "b")
    risks = select(_RISKS, pooled=pooled, keys=keys, leaving=leaving, totals=totals, same=same)
    product = on.stage("product", select(_PRODUCT, keys=keys, risks=on.stage("risks", risks)))
    thinned = select(_THINNED, most=most, cells=min(1000, most // strata), product=product)
    drawn = select(
        _CURVES,
        z=NormalDist().inv_cdf(0.975),
        keys=keys,
        thinned=on.stage("thinned", grouped(thinned, keys)),
        origins=on.stage("origins", select(_ORIGINS, totals=totals).select(*keys)),
    )
    return Curves(leaving, on.stage("curves", drawn))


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
