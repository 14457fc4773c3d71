from pydantic import Field
from sqlglot import exp

from chartq_core.charts import views
from chartq_core.charts.constraints import Constrained
from chartq_core.charts.dimensions import Dimension, by_value
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.frames import Frame, Pick, count_rows, frame, present
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import quantity
from chartq_core.charts.outputs import YEAR, Json, Output
from chartq_core.charts.parameters import AnyField, DateField, SeriesField
from chartq_core.charts.splits import series
from chartq_core.charts.time_units import iso, timestamp
from chartq_core.data import fields
from chartq_core.data.roles import is_year
from chartq_core.errors import Invalid
from chartq_core.sql.trees import column, select, sql

_MOST_MARKS = 2000


class Timeline(Constrained):
    """When things happened: a lane for each label, with bars from start to end (Gantt) or dots."""

    label: AnyField
    start: DateField
    end: DateField | None = None
    color: SeriesField | None = None
    grouping: Grouping | None = None
    facet: SeriesField | None = None
    lanes: int = Field(40, ge=1, le=200, description="Show the N that start first.")

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        lane = by_value(on, "lane", on.field(self.label))
        color = series(on, "color", self.color, self.grouping)
        facet = series(on, "facet", self.facet)
        start = _moment(on, "opens", self.start)
        end = _moment(on, "closes", self.end) if self.end else None
        groups, times = [lane, *filter(None, [color, facet])], [start, *filter(None, [end])]
        picks = [*(group.pick for group in groups), *times]
        rows = present(on, frame(on, picks, [pick.field for pick in times]), [start])
        marks = self._first_lanes(on, _spans(on, rows, end) if end else rows.name, picks, lane)
        since = _output(on, start.field, start.column)
        outputs = [*(group.output for group in groups), since]
        if end:
            until = _output(on, end.field, sql("COALESCE(closes, latest)"))
            ongoing = on.output("ongoing", "Ongoing", sql("closes IS NULL"), "nominal")
            outputs += [until, ongoing]
        order: list[exp.Expr] = [column("lane_number"), *(pick.column for pick in picks[::-1])]
        result = on.result(marks, outputs, order)
        if len(result.rows or []) == _MOST_MARKS or result.rows is None:
            on.note(f"At most {_MOST_MARKS:,} marks are drawn: the earliest ones.")

        moments = [m for output in outputs[len(groups) :][:2] for m in result.values(output)]
        axis: Json = {
            "grid": True,
            "labelBound": bool(facet),
            "title": f"{since.title} – {until.title}" if end else since.title,
        }
        if start.field.column.temporal:
            axis |= views.time_ticks(start.field.column, moments)
        encoding: Json = {
            "y": views.category_axis(lane, result, along_x=False),
            "x": since.channel(axis=axis, scale={"padding": 8} | _unanchored(since)),
            "tooltip": views.tooltip(outputs),
        }
        if color:
            encoding["color"] = views.color(color, result)
        layers: list[Json] = [{"mark": {"type": "point", "filled": True, "size": 60}}]
        if end:
            faint = {"condition": {"test": {"field": ongoing.name, "equal": True}, "value": 0.45}}
            spans = {"x2": {"field": until.name}, "opacity": faint | {"value": 0.9}}
            # The tick keeps a span of no length visible. It also speaks for the bar, whose end
            # Vega-Lite would read out in the viewer's time zone.
            layers = [
                {"mark": {"type": "bar", "height": 14, "aria": False}, "encoding": spans},
                {"mark": {"type": "tick", "size": 14, "thickness": 2}},
            ]
        return Chart(
            views.by_title(f"Timeline of {lane.title}", [color, facet]),
            result,
            {"height": {"step": 22}, "encoding": encoding, "layer": layers},
            f"A timeline from {min(moments)} to {max(moments)}." if moments else "A timeline.",
            panels=views.panels(facet, result),
        )

    def check(self, on: Drawing) -> None:
        if self.end and on.field(self.start).column.temporal != on.field(self.end).column.temporal:
            raise Invalid("invalid_arguments", "start and end must both be dates, or both numbers.")

    def _first_lanes(
        self, on: Drawing, rows: exp.Identifier, picks: list[Pick], lane: Dimension
    ) -> exp.Identifier:
        """The distinct marks of the lanes that start first, each with its lane's number."""
        leaders = select(
            "SELECT lane AS leader, ROW_NUMBER() OVER (ORDER BY MIN(opens), lane) AS lane_number"
            " FROM $rows GROUP BY lane ORDER BY 2 LIMIT $lanes",
            rows=rows,
            lanes=self.lanes,
        )
        if lane.count is None or lane.count + lane.field.may_be_missing > self.lanes:
            on.note(f"The {self.lanes} lanes that start first are shown; any others are left out.")
        columns = [pick.column for pick in picks]
        kept = select(
            "SELECT DISTINCT lane_number, $columns FROM $rows"
            " JOIN $leaders ON lane IS NOT DISTINCT FROM leader"
            " ORDER BY opens, $columns LIMIT $most",
            columns=columns,
            rows=rows,
            leaders=on.stage("leaders", leaders),
            most=_MOST_MARKS,
        )
        marks = on.stage("marks", kept)
        if not self.end:
            return marks
        latest = "SELECT *, MAX(COALESCE(closes, opens)) OVER () AS latest FROM $marks"
        return on.stage("closed", select(latest, marks=marks))


def _moment(on: Drawing, role: str, reference: str) -> Pick:
    field = on.field(reference)
    return Pick(role, field, timestamp) if field.column.temporal else quantity(on, role, reference)


def _spans(on: Drawing, rows: Frame, end: Pick) -> exp.Identifier:
    backwards = count_rows(on, rows, sql("closes < opens"))
    if backwards != 0:
        counted = "Any rows" if backwards is None else f"Rows ({backwards:,})"
        on.note(f"{counted} that end before they start are left out.")
    if end.field.may_be_missing:
        on.note(f"A row with no {end.field.label} is drawn faintly, up to the chart's last date.")
    kept = select("SELECT * FROM $rows WHERE closes IS NULL OR closes >= opens", rows=rows.name)
    return on.stage("spans", kept)


def _output(on: Drawing, field: fields.Field, value: exp.Expr) -> Output:
    target = field.column
    if not target.temporal:
        return on.output(target.name, field.label, value, format=YEAR if is_year(target) else None)
    timed = target.type == "datetime"
    written = "%b %-d, %Y %H:%M" if timed else "%b %-d, %Y"
    return on.output(target.name, field.label, iso(value, timed), "temporal", written)


def _unanchored(output: Output) -> Json:
    return {"zero": False} if output.scale == "quantitative" else {}
