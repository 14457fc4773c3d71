"""The log-rank test of whether the strata share one survival curve."""

import math
from itertools import combinations_with_replacement

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.sql.trees import column, named, select, sql

_POOLED = """
SELECT time, SUM(events) AS d, SUM(leaving) AS gone, $each
FROM $leaving GROUP BY time
"""
_RISKS = """
SELECT d, SUM(gone) OVER later AS r, $each
FROM $pooled WINDOW later AS (ORDER BY time DESC ROWS UNBOUNDED PRECEDING)
"""
# Under the null hypothesis the d events at a time fall on the strata hypergeometrically.
_SUMS = """
SELECT $sums FROM (SELECT *, IF(r > 1, d * (r - d) / (r - 1), d) AS spread FROM $risks) AS times
WHERE d > 0
"""


def log_rank(
    on: Drawing, leaving: exp.Identifier, stratum: Dimension, events: dict[str, float]
) -> float | None:
    """The p-value, given each stratum's events. None if there is nothing to compare."""
    # The differences sum to zero, so the last stratum adds nothing.
    labels = list(events)[:-1]
    if not labels or not any(events.values()):
        return None
    places = range(len(labels))
    pairs = list(combinations_with_replacement(places, 2))
    found = on.probe(_sums(on, leaving, stratum, labels, pairs))
    if not found:
        return None
    expected, covariances = found[0][: len(labels)], found[0][len(labels) :]
    matrix = [[0.0 for _ in places] for _ in places]
    for (i, j), covariance in zip(pairs, covariances, strict=True):
        matrix[i][j] = matrix[j][i] = covariance
    excess = [events[label] - mean for label, mean in zip(labels, expected, strict=True)]
    return chi_square_tail(_quadratic_form(matrix, excess), len(labels))


def chi_square_tail(x: float, df: int) -> float:
    """P(X > x), from Q(a + 1, y) = Q(a, y) + y^a e^-y / Γ(a + 1), where y = x / 2.

    >>> round(chi_square_tail(3.841459, 1), 6), round(chi_square_tail(9.487729, 4), 6)
    (0.05, 0.05)
    """
    if (y := x / 2) <= 0:
        return 1.0
    shapes = (twice / 2 for twice in range(df % 2, df, 2))
    tail = sum(math.exp(a * math.log(y) - y - math.lgamma(a + 1)) for a in shapes)
    return min(1.0, tail + (math.erfc(math.sqrt(y)) if df % 2 else 0))


def _sums(
    on: Drawing,
    leaving: exp.Identifier,
    stratum: Dimension,
    labels: list[str],
    pairs: list[tuple[int, int]],
) -> exp.Select:
    """Each stratum's expected events, then the covariance of each pair."""
    gone, risks, shares = [], [], []
    for i, label in enumerate(labels):
        own = sql("SUM(IF($key = $label, leaving, 0))", key=stratum.output.value, label=label)
        gone.append(named(own, f"gone{i}"))
        later = sql("SUM($gone) OVER later", gone=column(f"gone{i}"))
        risks.append(named(later, f"r{i}"))
        shares.append(sql("$own / r", own=column(f"r{i}")))
    sums = [sql("SUM(d * $share)", share=share) for share in shares]
    sums += [
        sql("SUM(spread * $a * ($same - $b))", a=shares[i], same=int(i == j), b=shares[j])
        for i, j in pairs
    ]
    pooled = on.stage("pooled", select(_POOLED, each=gone, leaving=leaving))
    stage = on.stage("pooled_risks", select(_RISKS, each=risks, pooled=pooled))
    return select(_SUMS, sums=sums, risks=stage)


def _quadratic_form(matrix: list[list[float]], vector: list[float]) -> float:
    """v' M⁻¹ v, by elimination. A stratum that is never at risk has no variance, and is skipped."""
    total = 0.0
    floor = 1e-12 * max(row[i] for i, row in enumerate(matrix))
    for i, row in enumerate(matrix):
        if row[i] <= floor:
            continue
        total += vector[i] ** 2 / row[i]
        for j in range(i + 1, len(matrix)):
            factor = matrix[j][i] / row[i]
            vector[j] -= factor * vector[i]
            matrix[j] = [a - factor * b for a, b in zip(matrix[j], row, strict=True)]
    return total
