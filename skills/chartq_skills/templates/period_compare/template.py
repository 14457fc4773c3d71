from typing import Literal

from pydantic import Field
from sqlglot import exp

from chartq_core.charts import views
from chartq_core.charts.constraints import Constrained
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.frames import Pick, frame, note_missing
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import PERCENT, Json, Output
from chartq_core.charts.parameters import DateField, SeriesField
from chartq_core.charts.running import accumulate, require_accumulable
from chartq_core.charts.splits import require_date, series, spreads_rows
from chartq_core.charts.summaries import Summary, summarise
from chartq_core.charts.template import Aggregated, Scaled
from chartq_core.charts.time_units import PERIODS, timestamp
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import column, select, sql

from .places import PLACES, place_and_period

_DOTS_UP_TO = 31


class PeriodCompare(Aggregated, Scaled, Constrained):
    """Year over year (or month over month): one line for each period, overlaid."""

    date: DateField
    period: Literal["year", "quarter", "month", "week"] = "year"
    time_unit: Literal["quarter", "month", "week", "day"] | None = None
    periods: int = Field(5, ge=2, le=10, description="Show the latest N.")
    cumulative: bool = False
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        usual, *_ = PLACES[self.period]
        unit = self.time_unit or usual
        place, period = place_and_period(on, on.field(self.date), self.period, unit)
        facet = series(on, "facet", self.facet)
        summary = summarise(on, [place, period, facet], [measure(on, self.value, self.aggregate)])
        note_missing(on, summary.rows, [place.pick])
        if self.cumulative:
            summary = accumulate(on, summary, stepwise=None)
        size = summary.measures[0]
        compared = self._compared(on, summary, self._flagged(on, summary, unit))
        change = on.output(
            "change", f"Change on the {self.period} before", column("change"), format=PERCENT
        )
        partial = on.output("incomplete", "Incomplete", column("incomplete"), "nominal")
        labels = [dimension.output for dimension in summary.dimensions]
        order = [dimension.order for dimension in summary.dimensions]
        result = on.result(compared, [*labels, size.output, change, partial], order)
        self._note_coverage(on, result, place, period, partial)

        dots = len(views.labels_of(place, result)) <= _DOTS_UP_TO
        marked = dots or not self.cumulative
        hollow = {"field": partial.name, "equal": True}
        points: Json = {
            "mark": {"type": "point", "filled": True, "size": 45},
            "encoding": {
                "opacity": {
                    "condition": {"test": hollow, "value": int(marked)},
                    "value": int(dots),
                },
                "fillOpacity": {"condition": {"test": hollow, "value": 0}, "value": 1},
                "stroke": views.color(period, result),
                "tooltip": views.tooltip(result.outputs),
            },
        }
        room = views.PANEL_WIDTH if facet else views.WIDTH
        encoding = {
            "x": views.category_axis(place, result, width=room),
            "y": views.measure_axis(size, scale={"zero": size.zero_when_empty}),
            "color": views.color(period, result),
        }
        return Chart(
            f"{views.by_title(size.title, [place, facet])}, {self.period} over {self.period}",
            result,
            {"encoding": encoding, "layer": [{"mark": "line"}, points]},
            f"A line for each {self.period}. {views.extremes(result, size.output, labels)}",
            measured={"y": size.output},
            panels=views.panels(facet, result),
        )

    def check(self, on: Drawing) -> None:
        field = on.field(self.date)
        require_date(on, field)
        if self.time_unit and self.time_unit not in PLACES[self.period]:
            raise Invalid(
                "invalid_arguments",
                f"Within a {self.period}, time_unit is one of {listing(PLACES[self.period])}.",
            )
        if self.cumulative:
            require_accumulable(on, self.value, self.aggregate)
        if self.cumulative and spreads_rows(on, self.date, self.value):
            raise Invalid(
                "not_additive",
                f"A row may have several values of {quoted(self.date)}, and would be accumulated "
                f"again at each. Measure a column of {quoted(field.table.name)} instead.",
            )

    def _flagged(self, on: Drawing, summary: Summary, unit: str) -> exp.Identifier:
        """Mark the points within which the data starts or ends."""
        place, period = summary.dimensions[:2]
        days = frame(on, [Pick("day", place.field, lambda t: sql("CAST($t AS DATE)", t=t))])
        # Monthly figures that are dated on the 1st cover their whole month.
        ends = select(
            "SELECT MIN(day) AS first_day, MAX(day) AS last_day,"
            " COUNT(*) > COUNT(DISTINCT $start) AS finer"
            " FROM (SELECT DISTINCT day FROM $days WHERE day IS NOT NULL) AS days",
            start=sql(PERIODS[unit].start, t=timestamp(column("day"))),
            days=days.name,
        )

        def holds(day: str) -> exp.Expr:
            when = sql(day)
            return sql(
                "period = $period AND place = $place",
                period=period.pick.shape(when),
                place=place.pick.shape(when),
            )

        flagged = select(
            "SELECT $grouped.*, (finer AND (($first AND $before) OR ($last AND $after)))"
            " OR ($running AND period = $opening AND $entry > MIN(place) OVER ()) AS incomplete"
            " FROM $grouped CROSS JOIN $ends WHERE period IS NOT NULL",
            grouped=summary.name,
            ends=on.stage("ends", ends),
            first=holds("first_day"),
            before=holds("first_day - INTERVAL 1 DAY"),
            last=holds("last_day"),
            after=holds("last_day + INTERVAL 1 DAY"),
            running=self.cumulative,
            opening=period.pick.shape(column("first_day")),
            entry=place.pick.shape(column("first_day")),
        )
        return on.stage("flagged", flagged)

    def _compared(self, on: Drawing, summary: Summary, flagged: exp.Identifier) -> exp.Identifier:
        """The latest periods, each point with its change on the same place one period before."""
        place, _, *facet = (dimension.column for dimension in summary.dimensions)
        compared = select(
            "SELECT *, DENSE_RANK() OVER (ORDER BY period DESC) AS recency,"
            " IF(LAG(period) OVER same = period - $step"
            "    AND NOT (incomplete OR LAG(incomplete) OVER same),"
            "    CAST(value - LAG(value) OVER same AS DOUBLE)"
            "    / NULLIF(ABS(LAG(value) OVER same), 0), NULL) AS change"
            " FROM $flagged WINDOW same AS (PARTITION BY $same ORDER BY period)",
            step=sql(PERIODS[self.period].step),
            flagged=flagged,
            same=[place, *facet],
        )
        latest = select(
            "SELECT * FROM $compared WHERE recency <= $count",
            compared=on.stage("compared", compared),
            count=self.periods,
        )
        return on.stage("latest", latest)

    def _note_coverage(
        self, on: Drawing, result: Result, place: Dimension, period: Dimension, partial: Output
    ) -> None:
        points = list(zip(result.values(period.output), result.values(place.output), strict=True))
        periods = sorted({name for name, _ in points})
        if result.rows is None or len(periods) == self.periods:
            on.note(f"The latest {self.periods} {self.period}s are shown; any others are left out.")
        if self.cumulative and any(result.values(partial)):
            on.note(f"A {self.period} in which the data starts late is incomplete throughout.")
        if result.rows is None or any(result.values(partial)):
            on.note("A hollow point is incomplete: the data covers only part of its time.")
        if len(periods) == 1:
            on.note(f"The data holds one {self.period} only, so there is nothing to compare.")
        places, unit = views.labels_of(place, result), place.output.name
        for name in dict.fromkeys(periods[:1] + periods[-1:]):
            own = [where for when, where in points if when == name]
            if (own[0], own[-1]) != (places[0], places[-1]):
                on.note(f"In {name}, the data runs only from {unit} {own[0]} to {own[-1]}.")
        if len(points) < len(periods) * len(places):
            on.note("Where a period has no rows, its line has no point.")
