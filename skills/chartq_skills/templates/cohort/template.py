from dataclasses import replace
from typing import Literal

from pydantic import Field
from sqlglot import exp

from chartq_core.charts import grids, views
from chartq_core.charts.constraints import Constrained
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.frames import Frame, Pick, count_rows, frame, present
from chartq_core.charts.measures import counted_noun
from chartq_core.charts.outputs import PERCENT, Json
from chartq_core.charts.parameters import AnyField, DateField, SeriesField
from chartq_core.charts.splits import most_groups, period_unit, require_date, series
from chartq_core.charts.time_units import PERIODS, periods_between, timestamp
from chartq_core.sql.trees import column, select, sql

_USUAL_COHORTS = 26
_MOST_COHORTS = 100
_MOST_CELLS = 6000

# Every period up to the data's last has a cell, so that nobody returning reads as 0.
_CELLS = """
SELECT cohorts.*, ages.age, COALESCE(returns.active, 0) AS active
FROM (SELECT panel, cohort, COUNT(*) AS members FROM $members GROUP BY 1, 2) AS cohorts
CROSS JOIN (
    SELECT UNNEST(GENERATE_SERIES(0, $span)) AS age, latest
    FROM (SELECT MIN(cohort) AS cohort, MAX(latest) AS latest FROM $members) AS ends
) AS ages
LEFT JOIN (
    SELECT panel, cohort, $age AS age, COUNT(*) AS active
    FROM (SELECT DISTINCT panel, subject, period FROM $visits) AS visited
    JOIN $members USING (panel, subject)
    GROUP BY 1, 2, 3
) AS returns
ON returns.panel = cohorts.panel AND returns.cohort = cohorts.cohort AND returns.age = ages.age
WHERE ages.age <= $observed
"""


class Cohort(Constrained):
    """Retention: of the subjects that started in each period, the share active in later ones."""

    subject: AnyField = Field(description="Who returns, such as a user id.")
    date: DateField = Field(description="Of each activity.")
    start: DateField | None = Field(None, description="By default, the first activity.")
    time_unit: Literal["year", "quarter", "month", "week", "day"] | None = None
    facet: SeriesField | None = None
    counts: bool = Field(False, description="Show numbers, not shares.")

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        date = on.field(self.date)
        unit = self.time_unit or period_unit(on, on.field(self.start or self.date), _USUAL_COHORTS)
        if unit == "week":
            on.note("Weeks start on Monday.")

        def truncated(node: exp.Expr) -> exp.Expr:
            return sql(PERIODS[unit].start, t=timestamp(node))

        who, when = Pick("subject", on.field(self.subject)), Pick("period", date, truncated)
        began = Pick("began", on.field(self.start), truncated) if self.start else None
        facet = series(on, "facet", self.facet)
        picks = [who, when, *([began] if began else [])]
        rows = frame(on, [*picks, *([facet.pick] if facet else [])])
        rows = present(on, rows, [who, began or when])
        self._note_assumptions(on, rows, who, began, unit)
        seen = select(
            "SELECT DISTINCT $columns, $panel AS panel FROM $rows",
            columns=[pick.column for pick in picks],
            panel=facet.output.value if facet else 0,
            rows=rows.name,
        )
        visits = on.stage("visits", seen)
        members = select(
            "SELECT panel, subject, MIN($start) AS cohort, MAX(period) AS latest FROM $visits"
            " GROUP BY panel, subject",
            start=(began or when).column,
            visits=visits,
        )
        cells = select(
            _CELLS,
            members=on.stage("members", members),
            visits=visits,
            span=periods_between(unit, column("cohort"), column("latest")),
            age=periods_between(unit, column("cohort"), column("period")),
            observed=periods_between(unit, column("cohort", "cohorts"), column("latest")),
        )
        label = sql(PERIODS[unit].label, t=column("cohort"))
        title = f"{began.field.label if began else f'first {date.label}'} ({unit})"
        cohort = on.output("cohort", title, label, "ordinal")
        age = on.output(f"{unit}s_since", f"{unit}s since", column("age"), "ordinal")
        share = sql("CAST(active AS DOUBLE) / members")
        retained = on.output("retention", "Share active", share, format=PERCENT)
        active = on.output("active", "Number active", column("active"))
        size = on.output("cohort_size", "Size of cohort", column("members"))
        outputs = [cohort, age, retained, active, size]
        if facet:
            facet = replace(facet, output=replace(facet.output, value=column("panel")))
            outputs.append(facet.output)
            on.note(f"Each panel is computed from only the rows with its {facet.title}.")
        order: list[exp.Expr] = [column("cohort"), column("age"), column("panel")]
        result = on.result(on.stage("cells", cells), outputs, order)

        shown = active if self.counts else retained
        columns = len(set(result.values(age))) or _USUAL_COHORTS
        cohorts = len(set(result.values(cohort))) or _USUAL_COHORTS
        thinned = {"labelOverlap": "greedy", "domain": False}
        encoding: Json = {
            "x": age.channel(
                axis=thinned | {"labelAngle": 0, "orient": "bottom" if facet else "top"}
            ),
            "y": cohort.channel(axis=thinned),
            "tooltip": views.tooltip(outputs),
        }
        labelled = not facet and grids.fits_labels(result, shown, columns)
        return Chart(
            f"Retention of {counted_noun(who.field.label)} by {title}"
            + (f" and {facet.title}" if facet else ""),
            result,
            {
                "width": grids.width(columns, ordered=True),
                "height": grids.height(cohorts, ordered=True),
                "encoding": encoding,
                "layer": grids.cells(on, result, shown, labelled),
            },
            f"A grid with a row for each cohort and a column for each {unit} since its start.",
            panels=views.panels(facet, result),
        )

    def check(self, on: Drawing) -> None:
        for reference in filter(None, (self.date, self.start)):
            require_date(on, on.field(reference))

    def fits(self, on: Drawing) -> bool:
        unit = self.time_unit
        count = most_groups(on, self.date, unit, filled=True) if unit else _USUAL_COHORTS
        return count <= _MOST_COHORTS and count**2 / 2 * most_groups(on, self.facet) <= _MOST_CELLS

    def _note_assumptions(
        self, on: Drawing, rows: Frame, who: Pick, began: Pick | None, unit: str
    ) -> None:
        subject = who.field.label
        on.note(f"Periods are calendar {unit}s. Each cohort's last one may be incomplete.")
        if began is None:
            on.note(f"Each {subject} is in the cohort of its first row among those charted.")
            return
        if began.field.path:
            on.note(f"A cohort holds only those with at least one row in {on.table.label}.")
        if count_rows(on, rows, sql("period < began")) != 0:
            on.note(f"Any activity before the {unit} of {began.field.label} is left out.")
