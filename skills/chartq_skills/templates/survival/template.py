from dataclasses import replace
from typing import Any

from chartq_core.charts import views
from chartq_core.charts.budgets import affordable_rows
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.groupings import MAX_STRATA, first_match
from chartq_core.charts.outputs import figure
from chartq_core.charts.parameters import suits
from chartq_core.data.catalog import Catalog, Table
from chartq_core.data.fields import reachable
from chartq_core.sql.trees import column

from .choices import narrowed
from .curves import curves
from .logrank import log_rank
from .parameters import Arguments
from .strata import SEVERAL, strata, too_many
from .subjects import subjects
from .view import Columns, Tally, is_thinned, layers, tallies

_MOST_ROWS = 4000


class Survival(Arguments):
    """Time to an event, such as death or churn, with censoring."""

    cubes = True

    def draw(self, on: Drawing) -> Chart:
        # These names are promised, so they are claimed before any field can take one.
        columns = Columns.declare(on)
        stratum = strata(on, self.stratifier, self.grouping)
        if stratum:
            stratum = replace(stratum, output=replace(stratum.output, name="stratum"))
        by = [stratum] if stratum else []
        who = subjects(on, self, stratum)
        plain = self.estimator == "fraction"
        height = "Share with no recorded event" if plain else "Survival probability"
        columns = replace(
            columns,
            time=replace(columns.time, title=who.time_title),
            survival=replace(columns.survival, title=height),
        )
        most = min(_MOST_ROWS, affordable_rows(by, [], figures=5))
        count = min(MAX_STRATA, (stratum.count or MAX_STRATA) + 1) if stratum else 1
        table = curves(on, who, [s.column for s in by], self.horizon, not plain, most, count)
        order = [*(key for s in by for key in (s.order, s.column)), column("time")]
        result = on.result(table.drawn, [*columns.listed(), *(s.output for s in by)], order)

        found = tallies(result, columns, stratum)
        if len(found) > MAX_STRATA:
            raise too_many(self.stratifier or "")
        p = None
        if stratum:
            p = log_rank(on, table.leaving, stratum, {k: v.events for k, v in found.items()})
        self._explain(on, stratum, found, p)
        _note_thinning(on, result, columns, most)
        caption = self._caption(found, p)
        drawn = layers(result, columns, stratum, found, self.horizon, self.ci)
        each = "".join(f" {label}: {tally}." for label, tally in found.items() if stratum)
        return Chart(
            views.by_title(self.endpoint or "Survival", by),
            result,
            {"layer": drawn, "title": caption},
            f"A step chart. {caption}.{each}",
            measured={"y": columns.survival},
        )

    @classmethod
    def serves(cls, catalog: Catalog, table: Table) -> bool:
        """It takes a number or a date for the time, and another field for the event."""
        columns = [field.column for field in reachable(catalog, table.name)]
        if table.cube:
            columns = [table.column(name) for name in table.cube.dimensions]
        times = [own for own in columns if own.temporal or suits("number", own)]
        events = [own for own in columns if suits("series", own)]
        return any(time is not event for time in times for event in events)

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        return narrowed(self, parameter, usual, on)

    def _caption(self, found: dict[str, Tally], p: float | None) -> str:
        parts = ["Plain fraction" if self.estimator == "fraction" else "Kaplan-Meier estimate"]
        parts[0] += " with a 95% band" if self.ci else ""
        parts += [] if self.stratifier else map(str, found.values())
        if p is not None:
            parts.append("log-rank p < 0.0001" if p < 0.0001 else f"log-rank p = {p:.3g}")
        return "; ".join([*parts, "ticks mark censoring"])

    def _explain(
        self, on: Drawing, stratum: Dimension | None, found: dict[str, Tally], p: float | None
    ) -> None:
        if self.estimator == "fraction":
            on.note("The plain fraction treats a censored subject as free of the event for good.")
        if self.horizon:
            on.note(f"Follow-up is cut at {figure(self.horizon)}, for medians and tests too.")
        if stratum and SEVERAL in found:
            on.note(
                f"Subjects with several values of {stratum.title} are in {SEVERAL}. "
                "A grouping would put each in the first group that it matches."
            )
        elif stratum and self.grouping and (self.subject or self.time):
            on.note(first_match(stratum.field))
        for label, tally in found.items():
            on.note(f"{label or 'All subjects'}: {tally}, events {figure(tally.events)}.")
        if p is not None:
            on.note(f"Log-rank test across {len(found)} strata: p = {p:.10g}.")


def _note_thinning(on: Drawing, result: Result, columns: Columns, most: int) -> None:
    if result.rows is None or is_thinned(result, columns):
        on.note(
            f"Above {most:,} distinct times, a curve is drawn at fewer of them. Each drawn value "
            "is exact, and events and censored count those since the row before."
        )
