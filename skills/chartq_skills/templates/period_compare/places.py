"""Where a date falls: in which period, and at which place within it."""

from dataclasses import dataclass, replace

from sqlglot import exp

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Drawing
from chartq_core.charts.frames import Pick
from chartq_core.charts.time_units import TimeUnit, by_time, timestamp
from chartq_core.data.fields import Field
from chartq_core.sql.trees import column, sql


@dataclass(frozen=True)
class _Place:
    title: str
    key: str
    label: str = "CAST($key AS TEXT)"


# A period's first unit is its default. 2024 is a leap year that starts on a Monday.
PLACES: dict[str, dict[str, _Place]] = {
    "year": {
        "month": _Place(
            "month", "EXTRACT(month FROM $t)", "STRFTIME(MAKE_DATE(2024, $key, 1), '%b')"
        ),
        "quarter": _Place("quarter", "EXTRACT(quarter FROM $t)", "'Q' || CAST($key AS TEXT)"),
        "week": _Place("week", "EXTRACT(week FROM $t)", "'W' || CAST($key AS TEXT)"),
        "day": _Place(
            "day",
            "MAKE_DATE(2024, EXTRACT(month FROM $t), EXTRACT(day FROM $t))",
            "STRFTIME($key, '%b %d')",
        ),
    },
    "quarter": {
        "month": _Place("month of the quarter", "(EXTRACT(month FROM $t) - 1) % 3 + 1"),
        "day": _Place("day of the quarter", "DATE_DIFF('day', DATE_TRUNC('quarter', $t), $t) + 1"),
    },
    "month": {"day": _Place("day of the month", "EXTRACT(day FROM $t)")},
    "week": {
        "day": _Place(
            "weekday", "EXTRACT(isodow FROM $t)", "STRFTIME(MAKE_DATE(2024, 1, $key), '%a')"
        )
    },
}


def place_and_period(
    on: Drawing, field: Field, period: TimeUnit, unit: str
) -> tuple[Dimension, Dimension]:
    within = PLACES[period][unit]
    place = Dimension(
        Pick("place", field, lambda node: sql(within.key, t=timestamp(node))),
        on.output(
            unit,
            f"{field.label} ({within.title})",
            sql(within.label, key=column("place")),
            "ordinal",
        ),
        count=None,
        ordered=True,
        merges=unit != "day" or field.column.type != "date",
    )
    whole = by_time(on, "period", field, period, continuous=False)
    whole = replace(whole, output=on.output(period, period, whole.output.value, "ordinal"))
    if (period, unit) == ("year", "week"):
        on.note("Weeks are ISO weeks: each starts on Monday, and is in the year of its Thursday.")
        whole = replace(whole, pick=Pick("period", field, _iso_year))
    return place, replace(whole, merges=False)


def _iso_year(node: exp.Expr) -> exp.Expr:
    return sql("DATE_TRUNC('year', DATE_TRUNC('week', $t) + INTERVAL 3 DAY)", t=timestamp(node))
