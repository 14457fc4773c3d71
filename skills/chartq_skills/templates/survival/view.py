"""Step curves with censor ticks, a band, and each stratum's figures in the legend."""

import json
import math
from dataclasses import dataclass, fields
from itertools import pairwise

from chartq_core.charts import views
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing, Result
from chartq_core.charts.outputs import PERCENT, Json, Output, figure
from chartq_core.data.catalog import readable
from chartq_core.sql.trees import column, sql


@dataclass(frozen=True)
class Columns:
    time: Output
    survival: Output
    lower: Output
    upper: Output
    at_risk: Output
    events: Output
    censored: Output

    @classmethod
    def declare(cls, on: Drawing) -> "Columns":
        shares = {
            "survival": ("Survival", "ROUND(survival, 12)"),
            "lower": ("95% band from", "ROUND(POWER(survival, power), 12)"),
            "upper": ("95% band to", "ROUND(POWER(survival, 1 / power), 12)"),
        }
        counts = ("at_risk", "events", "censored")
        return cls(
            on.output("time", "Time", column("time")),
            *(on.output(n, title, sql(v), format=PERCENT) for n, (title, v) in shares.items()),
            *(on.output(n, readable(n).capitalize(), column(n)) for n in counts),
        )

    def listed(self) -> list[Output]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass
class Tally:
    """What the rows of one curve add up to."""

    subjects: float
    events: float = 0
    median: float | None = None

    def __str__(self) -> str:
        median = "not reached" if self.median is None else figure(self.median)
        return f"n = {figure(self.subjects)}, median {median}"


def tallies(result: Result, columns: Columns, stratum: Dimension | None) -> dict[str, Tally]:
    """By label. The median is the first time at which the curve is at or below one half."""
    found: dict[str, Tally] = {}
    times = result.values(columns.time)
    labels = result.values(stratum.output) if stratum else [""] * len(times)
    rest = map(result.values, (columns.survival, columns.at_risk, columns.events))
    for label, time, survival, at_risk, events in zip(labels, times, *rest, strict=True):
        tally = found.setdefault(label, Tally(at_risk))
        tally.events += events
        if tally.median is None and survival <= 0.5:
            tally.median = time
    return found


def is_thinned(result: Result, columns: Columns) -> bool:
    """Whether some row's number at risk shows that subjects left at a time that is not drawn."""
    counts = (columns.time, columns.at_risk, columns.events, columns.censored)
    rows = zip(*map(result.values, counts), strict=True)
    return any(
        time > 0 and not math.isclose(before - events - censored, at_risk, abs_tol=1e-6)
        for (_, before, events, censored), (time, at_risk, _, _) in pairwise(rows)
    )


def layers(
    result: Result,
    columns: Columns,
    stratum: Dimension | None,
    found: dict[str, Tally],
    horizon: float | None,
    band: bool,
) -> list[Json]:
    span = {"domain": [0, horizon]} if horizon else {"zero": True}
    shared: Json = {
        "x": columns.time.channel(scale=span, axis={"grid": False}),
        "y": columns.survival.channel(scale={"domain": [0, 1]}),
    }
    if stratum:
        shared["color"] = _legend(views.color(stratum, result), found)
    tipped = shared | {"tooltip": views.tooltip(result.outputs)}
    edges = {"y": shared["y"] | {"field": columns.lower.name}, "y2": {"field": columns.upper.name}}
    step = {"interpolate": "step-after"}
    tick = {"type": "tick", "orient": "vertical", "size": 8, "thickness": 1, "opacity": 0.9}
    drawn: list[Json] = [
        {"mark": {"type": "area", "opacity": 0.18, **step}, "encoding": shared | edges},
        {"mark": {"type": "line", **step}, "encoding": shared},
        {
            "transform": [{"filter": {"field": columns.censored.name, "gt": 0}}],
            "mark": tick,
            "encoding": shared,
        },
        {"mark": {"type": "circle", "opacity": 0, "size": 60, "aria": False}, "encoding": tipped},
    ]
    return drawn if band else drawn[1:]


def _legend(color: Json, found: dict[str, Tally]) -> Json:
    legend = color.get("legend", {}) | {"symbolType": "stroke", "symbolStrokeWidth": 3}
    if found:
        # Figures are looked up by the entry's place, so that no label enters the expression.
        figures = json.dumps([str(found.get(label, "")) for label in color["scale"]["domain"]])
        legend |= {"labelExpr": f"[datum.label, {figures}[datum.index]]", "rowPadding": 6}
    return color | {"legend": legend}
