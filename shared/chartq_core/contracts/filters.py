"""A filter, as the client and the planner write it."""

import re
from itertools import count
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, StrictInt, model_validator

from chartq_core.contracts.wire import Wire

MAX_FILTERS = 100

Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]
Bound = StrictInt | Annotated[FiniteFloat, Field(strict=True)] | Text
Point = Text | bool | int | FiniteFloat | None


class NullAsAbsent(Wire):
    """Many clients write an option that is not set as null."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None}
        return given


class IntervalRange(NullAsAbsent):
    min: Bound | None = None
    max: Bound | None = None
    min_exclusive: bool = False
    max_exclusive: bool = False


class Scope(NullAsAbsent):
    """Keep every row of the subjects in `entity` whose rows match."""

    entity: str
    match: Literal["any", "all", "none"] = "any"


class Filter(NullAsAbsent):
    id: str | None = None
    origin: Literal["chat", "host", "chart"] = "chat"
    entity: str
    field: str
    filter_type: Literal["point", "interval"]
    point_values: list[Point] | None = Field(None, max_length=10_000)
    interval_range: IntervalRange | None = None
    exclude: bool = False
    scope: Scope | None = None

    @model_validator(mode="after")
    def _has_its_operand(self) -> Self:
        span = self.interval_range
        bounded = span is not None and (span.min is not None or span.max is not None)
        if self.filter_type == "point" and (bounded or not self.point_values):
            raise ValueError("a point filter needs one or more pointValues, and no intervalRange")
        if self.filter_type == "interval" and (self.point_values or not bounded):
            raise ValueError(
                "an interval filter needs intervalRange.min or .max, and no pointValues"
            )
        return self

    def same_as(self, other: "Filter | None") -> bool:
        """Whether the two differ at most in their id and origin."""
        return other is not None and other == self.model_copy(
            update={"id": other.id, "origin": other.origin}
        )


def with_ids(filters: list[Filter]) -> list[Filter]:
    """Give each filter that lacks an id the next free one of `f1`, `f2` and so on."""
    numbers = [int(f.id[1:]) for f in filters if f.id and re.fullmatch(r"f[0-9]{1,9}", f.id)]
    fresh = count(max(numbers, default=0) + 1)
    return [f if f.id else f.model_copy(update={"id": f"f{next(fresh)}"}) for f in filters]
