"""The part of Vega-Lite that a planner may write: no data, transform, expression, URL or image."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, ValidationError, model_validator

from chartq_core.contracts.wire import Wire
from chartq_core.data.catalog import readable
from chartq_core.errors import Invalid, explain_validation

Text = Annotated[str, Field(max_length=300)]
# Vega-Lite pastes a format into an expression, and CSS would follow a url() in a colour.
Format = Annotated[str, Field(pattern=r"^[^\"'\\\x00-\x1f]{0,40}$")]
Word = Annotated[str, Field(pattern=r"^#?[A-Za-z0-9-]{1,40}$")]
Size = Annotated[FiniteFloat, Field(ge=-2000, le=2000)]
Length = Annotated[int, Field(ge=20, le=2000)]
Order = Literal["ascending", "descending"]
MarkType = Literal[
    "arc", "area", "bar", "circle", "line", "point", "rect", "rule", "square", "text", "tick",
    "trail",
]  # fmt: skip
ChannelName = Literal[
    "x", "y", "x2", "y2", "xOffset", "yOffset", "theta", "theta2", "radius", "radius2",
    "color", "fill", "stroke", "opacity", "size", "shape", "strokeDash", "strokeWidth",
    "text", "tooltip", "detail", "order", "row", "column", "facet",
]  # fmt: skip
_STYLES = ("color", "fill", "stroke", "opacity", "size", "shape", "strokeWidth")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _title_of(title: object) -> object:
    return title if isinstance(title, dict) else {"text": title or ""}


def _mark_of(mark: object) -> object:
    return {"type": mark} if isinstance(mark, str) else mark


class Style(Wire):
    color: Word | None = None
    fill: Word | None = None
    stroke: Word | None = None
    shape: Word | None = None
    interpolate: Word | None = None
    align: Word | None = None
    baseline: Word | None = None
    font_weight: Word | None = None
    orient: Word | None = None
    opacity: Size | None = None
    size: Size | None = None
    stroke_width: Size | None = None
    stroke_dash: list[Size] | None = None
    font_size: Size | None = None
    dx: Size | None = None
    dy: Size | None = None
    inner_radius: Size | None = None
    outer_radius: Size | None = None
    corner_radius: Size | None = None
    filled: bool | None = None
    corner_radius_end: Size | None = None
    fill_opacity: Size | None = None
    stroke_opacity: Size | None = None
    thickness: Size | None = None
    radius: Size | None = None
    pad_angle: Size | None = None
    angle: Size | None = None
    clip: bool | None = None


class Mark(Style):
    type: MarkType
    point: bool | Style | None = None
    line: bool | Style | None = None
    tooltip: bool | None = None


class Scale(Wire):
    type: Literal["linear", "log", "sqrt", "symlog", "band", "point", "time", "utc"] | None = None
    zero: bool | None = None
    nice: bool | None = None
    reverse: bool | None = None
    scheme: Word | None = None
    domain: list[FiniteFloat | Text] | None = Field(None, max_length=100)
    domain_min: FiniteFloat | None = None
    domain_mid: FiniteFloat | None = None
    domain_max: FiniteFloat | None = None
    padding: Size | None = None
    range: list[Size | Word] | None = Field(None, max_length=100)


class Guide(Wire):
    title: Text | None = None
    format: Format | None = None
    orient: Word | None = None
    label_angle: Size | None = None
    label_limit: Size | None = None
    label_overlap: bool | None = None
    tick_count: Annotated[int, Field(ge=1, le=100)] | None = None
    tick_min_step: FiniteFloat | None = None
    grid: bool | None = None
    labels: bool | None = None
    ticks: bool | None = None


class SortBy(Wire):
    field: str
    op: Literal["sum", "mean", "min", "max"] | None = None
    order: Order | None = None


class Channel(Wire):
    field: str | None = None
    type: Literal["nominal", "ordinal", "quantitative", "temporal"] | None = None
    title: Text | None = None
    format: Format | None = None
    sort: (
        Order
        | Literal["x", "-x", "y", "-y", "color", "-color"]
        | SortBy
        | list[Text | FiniteFloat]
        | None
    ) = None
    stack: bool | Literal["zero", "center", "normalize"] | None = None
    bin: Literal["binned"] | None = None
    scale: Scale | None = None
    axis: Guide | None = None
    legend: Guide | None = None
    header: Guide | None = None
    columns: Annotated[int, Field(ge=1, le=10)] | None = None
    value: Size | Word | None = None

    @property
    def shown_title(self) -> str:
        return self.title or readable(self.field or "")


Encoding = dict[ChannelName, Annotated[list[Channel], BeforeValidator(_listed)]]


class Unit(Wire):
    mark: Annotated[Mark, BeforeValidator(_mark_of)] | None = None
    encoding: Encoding = Field({})

    @model_validator(mode="after")
    def _draws_fields(self) -> Self:
        for name, channels in self.encoding.items():
            if len(channels) != 1 and name not in ("tooltip", "detail"):
                raise ValueError(f"{name} takes one field")
            for channel in channels:
                constant = channel.value is not None
                if constant == (channel.field is not None) or (constant and name not in _STYLES):
                    raise ValueError(f"{name} needs a field of the query's result")
        return self


class Resolve(Wire):
    scale: dict[ChannelName, Literal["independent", "shared"]]


class Title(Wire):
    text: Text = ""
    subtitle: Text = ""


class Spec(Unit):
    schema_url: Text | None = Field(None, alias="$schema")
    data: dict[Literal["name"], Literal["result"]] | None = None
    title: Annotated[Title, BeforeValidator(_title_of)] = Title()
    description: Text | None = None
    width: Length | Literal["container"] | None = None
    height: Length | None = None
    layer: list[Unit] = Field([], max_length=8)
    resolve: Resolve | None = None

    def channels(self) -> Iterator[tuple[str, Channel]]:
        for unit in (self, *self.layer):
            for name, channels in unit.encoding.items():
                yield from ((name, channel) for channel in channels)

    @model_validator(mode="after")
    def _has_marks(self) -> Self:
        if bool(self.mark) == bool(self.layer) or not all(unit.mark for unit in self.layer):
            raise ValueError("give either a mark, or a layer list in which each has a mark")
        if not any(channel.field for _, channel in self.channels()):
            raise ValueError("no field is encoded")
        return self


def read_spec(given: dict[str, Any]) -> Spec:
    try:
        return Spec.model_validate(given, by_name=False)
    except ValidationError as error:
        raise Invalid(
            "invalid_spec",
            f"The spec is outside the accepted part of Vega-Lite. "
            f"{explain_validation(error.errors())} Leave out data, transform, aggregate, timeUnit, "
            "datum, conditions and expressions: compute all of that in the SQL.",
        ) from None
