"""Critical values of Student's t, which SQL has no function for."""

import math
from functools import cache
from statistics import NormalDist

from sqlglot import exp

from chartq_core.sql.trees import sql

_LISTED = 60
# The Cornish-Fisher terms of t in powers of 1 / df: the divisor, and the factors of z, z³, z⁵...
_TERMS = (
    (4, (1, 1)),
    (96, (3, 16, 5)),
    (384, (-15, 17, 19, 3)),
    (92160, (-945, -1920, 1482, 776, 79)),
    (368640, (17955, -765, -1782, 930, 339, 27)),
)


def critical_t(level: float, df: exp.Expr) -> exp.Expr:
    """The t within which `level` of the distribution lies, to 1e-9. `df` must be at least 1."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    a, b, c, d, e = (
        sum(factor * z ** (2 * i + 1) for i, factor in enumerate(factors)) / divisor
        for divisor, factors in _TERMS
    )
    return sql(
        "IF($df <= $listed, CAST(SPLIT_PART($table, ' ', CAST($df AS INTEGER)) AS DOUBLE),"
        " $z + ($a + ($b + ($c + ($d + $e / $df) / $df) / $df) / $df) / $df)",
        df=df,
        listed=_LISTED,
        table=_table(level),
        z=z,
        a=a,
        b=b,
        c=c,
        d=d,
        e=e,
    )


@cache
def _table(level: float) -> str:
    return " ".join(f"{_solve(level, df):.12g}" for df in range(1, _LISTED + 1))


def _solve(level: float, df: int) -> float:
    low, high = 0.0, math.pi / 2
    for _ in range(55):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, df) < level else (low, angle)
    return math.sqrt(df) * math.tan(low)


def _within(angle: float, df: int) -> float:
    """P(|T| < t), where tan(angle) = t / √df. For whole df the integral is a finite sum."""
    total, term = 0.0, math.cos(angle) if df % 2 else 1.0
    for power in range(df % 2, df - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return 2 / math.pi * (angle + total) if df % 2 else total
