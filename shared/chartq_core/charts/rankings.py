"""Parameters and logic for templates that rank the values of one category."""

from typing import Any, ClassVar

from pydantic import Field

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.groupings import Grouping
from chartq_core.charts.measures import Measure
from chartq_core.charts.parameters import CategoryField, Count
from chartq_core.charts.splits import MAX_CATEGORIES, most_periods, split
from chartq_core.charts.summaries import Sort, Top
from chartq_core.charts.template import Aggregated
from chartq_core.charts.time_units import TimeUnit
from chartq_core.errors import Invalid, quoted


class Ranked(Aggregated):
    most: ClassVar[int | None] = MAX_CATEGORIES
    """How many categories fit."""

    category: CategoryField
    time_unit: TimeUnit | None = None
    grouping: Grouping | None = None
    top: Count | None = Field(None, description="Keep the N highest categories.")
    bottom: Count | None = Field(None, description="Keep the N lowest categories.")
    other: bool = Field(True, description="With top or bottom, gather the rest in Other.")
    sort: Sort | None = None

    def cut(self) -> Top | None:
        if self.top and self.bottom:
            raise Invalid("invalid_arguments", "Give top or bottom, not both.")
        count = self.top or self.bottom
        return Top(count, smallest=bool(self.bottom), other=self.other) if count else None

    def categories(self, on: Drawing) -> Dimension:
        if self.most and (self.top or self.bottom or 0) > self.most:
            raise Invalid("invalid_arguments", f"At most {self.most} categories fit in this chart.")
        return split(
            on,
            "category",
            self.category,
            time_unit=self.time_unit,
            grouping=self.grouping,
            most=None if self.cut() else self.most,
        )

    def ranking(self) -> Sort | None:
        return self.sort or ("-value" if self.top else "value" if self.bottom else None)

    def suffix(self) -> str:
        """Ends the chart's title."""
        if self.top or self.bottom:
            return f", top {self.top}" if self.top else f", bottom {self.bottom}"
        return ""

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        unused = {"other": not self.cut(), "top": self.bottom, "bottom": self.top}
        if unused.get(parameter):
            return None
        if not (usual and self.most) or self.cut() or parameter not in ("category", "time_unit"):
            return usual
        fitting = (choice for choice in usual if self._count(on, **{parameter: choice}) <= self.most)
        return list(dict.fromkeys(filter(None, [*fitting, getattr(self, parameter)])))

    def _count(self, on: Drawing, category: str = "", time_unit: str = "") -> int:
        """The most categories there would be with one argument changed."""
        if category == self.category:
            return 0
        field, unit = on.field(category or self.category), time_unit or self.time_unit
        if not field.column.temporal:
            return field.column.distinct or 0
        return (unit and most_periods(field, unit)) or 0


def require_parts(measure: Measure, what: str) -> None:
    """Refuse to draw as parts of a whole what does not add up to one."""
    if not measure.additive and measure.aggregate != "distinct":
        raise Invalid(
            "not_additive",
            f"{what} shows parts of a whole, and values of {quoted(measure.title)} do not add up "
            "to one. Use the aggregate sum or count, or bars side by side.",
        )
