"""The arguments of a survival chart, which come in three forms: see docs/survival.md."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FiniteFloat

from chartq_core.charts.groupings import Grouping
from chartq_core.charts.parameters import AnyField, AxisField, Label, NumberField, SeriesField
from chartq_core.charts.template import Referenced
from chartq_core.contracts.filters import Point


def _spelled_out(name: object) -> object:
    plain = name.lower().replace("-", "_").replace(" ", "_") if isinstance(name, str) else name
    return "kaplan_meier" if plain == "km" else plain


Estimator = Annotated[Literal["kaplan_meier", "fraction"], BeforeValidator(_spelled_out)]


class Arguments(Referenced):
    duration: NumberField | None = None
    event: AnyField = Field(description="0/1 or boolean, unless event_values is given.")
    event_values: list[Point] | None = Field(None, max_length=100)
    time: AxisField | None = Field(None, description="Replaces duration in a log of events.")
    subject: AnyField | None = None
    start_values: list[Point] | None = Field(None, max_length=100)
    last_seen: AxisField | None = None
    count: NumberField | None = Field(None, description="Subjects per row.")
    stratifier: SeriesField | None = Field(None, description="A field, or a table for presence.")
    grouping: Grouping | None = None
    estimator: Estimator = "kaplan_meier"
    horizon: FiniteFloat | None = Field(None, gt=0, description="Years, for dates.")
    ci: bool = False
    reference: FiniteFloat | None = Field(None, ge=0, le=1, description="A line at this share.")
    endpoint: Label | None = Field(None, description="For the title.")
