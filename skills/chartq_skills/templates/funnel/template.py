from typing import Any

from pydantic import Field

from chartq_core.charts import views
from chartq_core.charts.constraints import Constrained
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.measures import measure
from chartq_core.charts.outputs import PERCENT, Json, Output
from chartq_core.charts.parameters import AnyField, CategoryField, DateField, SeriesField
from chartq_core.charts.parts import may_be_negative, require_parts
from chartq_core.charts.splits import most_groups, series
from chartq_core.charts.template import Aggregated
from chartq_core.contracts.filters import Text
from chartq_core.errors import Invalid
from chartq_core.sql.trees import sql

from . import counts
from .counts import MAX_STAGES, Stages

_WIDTH = 380
_SHAPES = (
    "Give stage (with steps in order, and subject for an event log or current for rows that hold "
    "their present stage), or else columns alone."
)


class Funnel(Aggregated, Constrained):
    """How many get through each of a series of stages."""

    stage: CategoryField | None = None
    steps: list[Text | int] | None = Field(
        None, min_length=2, max_length=MAX_STAGES, description="Values of stage, in order."
    )
    subject: AnyField | None = Field(None, description="Who is followed, in an event log.")
    time: DateField | None = None
    current: bool = Field(False, description="A row holds only its latest stage.")
    columns: list[AnyField] | None = Field(
        None, min_length=2, max_length=MAX_STAGES, description="Or: a column for each stage."
    )
    facet: SeriesField | None = None

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        facet = series(on, "facet", self.facet)
        by = [facet] if facet else []
        stages = self._stages(on, by)
        if facet and self.subject:
            on.note(f"Each panel is computed from only the rows with its {facet.title}.")
        panel = [each.column for each in by]
        shares = [
            on.output(name, title, sql(text, panel=panel, order=stages.order), format=PERCENT)
            for name, title, text in _SHARES
        ]
        outputs = [stages.label, *(each.output for each in by), stages.size, *shares]
        result = on.result(stages.name, outputs, [*stages.order, *panel])
        if any(size and size < 0 for size in result.values(stages.size)):
            raise Invalid("negative_values", "A stage's value is negative. Use a bar chart.")
        if _widens(result, stages, by):
            on.note(
                "Some stage is larger than the one before it, so not all come through that one."
            )
        bars = {
            "mark": {"type": "bar"},
            "encoding": {
                "x": stages.size.channel(stack="center", axis=None, scale={"nice": False})
            },
        }
        axis = {"domain": False, "title": None}
        return Chart(
            f"{stages.size.title} by {stages.label.title}"
            + (f" and {facet.title}" if facet else ""),
            result,
            {
                "width": _WIDTH,
                "height": {"step": 40},
                "encoding": {
                    "y": stages.label.channel(sort=None, axis=axis),
                    "tooltip": views.tooltip(result.outputs),
                },
                "layer": [bars, *_figures(result, stages.size, shares)],
            },
            "A funnel." if facet else f"A funnel. {_conversion(result, stages.label, shares[0])}",
            panels=views.panels(facet, result),
        )

    def check(self, on: Drawing) -> None:
        measured = self.value or self.aggregate
        if self.columns:
            valid = not (self.stage or self.steps or self.subject or self.current or measured)
        else:
            valid = bool(self.stage and (self.steps or not self.current))
        if not valid or (self.subject and (self.current or self.value)):
            raise Invalid("invalid_arguments", _SHAPES)
        if self.time and not (self.subject and self.steps):
            raise Invalid("invalid_arguments", "time orders an event log: give subject and steps.")
        if self.subject and on.table.cube:
            raise Invalid("needs_rows", "A cube has no subjects to follow. Leave subject out.")
        if self.current and self.aggregate == "distinct":
            raise Invalid(
                "not_additive", "Distinct values do not add up. Use subject, not current."
            )
        require_parts(on, self.value, self.aggregate, "A funnel", "a bar chart")

    def fits(self, on: Drawing) -> bool:
        few = bool(self.steps) or most_groups(on, self.stage) <= MAX_STAGES
        return few and not may_be_negative(on, self.value, self.aggregate)

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        if parameter == "stage" and self.steps:
            return [self.stage]
        if parameter == "columns" and not self.columns:
            return None
        return super().choices(parameter, usual, on)

    def _stages(self, on: Drawing, by: list[Dimension]) -> Stages:
        if self.stage is None:
            return counts.from_columns(on, self.columns or [], by)
        if self.subject and self.steps:
            return counts.followed(on, self.stage, [*self.steps], self.subject, self.time, by)
        aggregate = "distinct" if self.subject else self.aggregate
        size = measure(on, self.subject or self.value, aggregate)
        if self.steps:
            return counts.listed(on, self.stage, [*self.steps], size, self.current, by)
        return counts.as_found(on, self.stage, size, by)


_SHARES = (
    (
        "share_of_first",
        "of first",
        "CAST(value AS DOUBLE) / NULLIF(FIRST_VALUE(value)"
        " OVER (PARTITION BY $panel ORDER BY $order), 0)",
    ),
    (
        "share_of_previous",
        "of previous",
        "CAST(value AS DOUBLE) / NULLIF(LAG(value) OVER (PARTITION BY $panel ORDER BY $order), 0)",
    ),
)


def _widens(result: Result, stages: Stages, by: list[Dimension]) -> bool:
    panels: dict[tuple[str, ...], list[float]] = {}
    labels = (result.values(each.output) for each in by)
    for size, *panel in zip(result.values(stages.size), *labels, strict=True):
        panels.setdefault(tuple(panel), []).append(size or 0)
    return any(sizes != sorted(sizes, reverse=True) for sizes in panels.values())


def _figures(result: Result, size: Output, shares: list[Output]) -> list[Json]:
    """Columns of text beside the bars, since a narrow bar has no room for any."""
    layers: list[Json] = []
    for place, output in enumerate([size, *shares], 1):
        mark = {"type": "text", "align": "right", "x": "width", "dx": 75 * place, "fontSize": 12}
        text = output.text()
        if output is size:
            text["format"] = views.label_format(size, result.values(size), room=9)
        known = {"condition": {"test": {"field": output.name, "valid": True}, **text}, "value": ""}
        layers.append({"mark": mark, "encoding": {"text": known}})
        if output is not size:
            heading = {"text": output.title, "fontSize": 11, "opacity": 0.75, "aria": False}
            opening = {"not": {"field": shares[1].name, "valid": True}}
            once = {"condition": {"test": opening, "value": heading.pop("text")}, "value": ""}
            layers.append({"mark": mark | heading, "encoding": {"y": {"value": -6}, "text": once}})
    return layers


def _conversion(result: Result, label: Output, share: Output) -> str:
    labels, shares = result.values(label), result.values(share)
    if len(labels) < 2 or shares[-1] is None:
        return ""
    return f"The last stage ({labels[-1]}) is {shares[-1]:.1%} of the first ({labels[0]})."
