"""Pieces of Vega-Lite that templates share."""

import datetime as dt
import math
from collections.abc import Iterable, Sequence
from typing import Any

from chartq_core.charts.dimensions import MISSING, OTHER, Dimension
from chartq_core.charts.drawing import Result
from chartq_core.charts.measures import Measure
from chartq_core.charts.outputs import COUNT_TICKS, PERCENT, Json, Output, figure
from chartq_core.charts.themes import GREY, PALETTE
from chartq_core.charts.time_units import PERIODS
from chartq_core.data.catalog import Column

WIDTH = 560
HEIGHT = 320
PANEL_WIDTH = round(WIDTH * 0.45)
"""Of the narrowest of small multiples."""
_CHARACTER_WIDTH = 7
_TICKS = 7
_ALL_LABELS_UP_TO = 20


def labels_of(dimension: Dimension, result: Result) -> list[str]:
    """The labels that are drawn, in the rows' order, or those that may be."""
    if result.rows is None:
        return list(dimension.labels)
    return list(dict.fromkeys(result.values(dimension.output)))


def crowded(labels: Sequence[str], width: float = WIDTH) -> bool:
    """Whether labels side by side would run into each other."""
    longest = max((sum(1 + (ord(c) > 0x2E7F) for c in label) for label in labels), default=0)
    return (longest + 1) * _CHARACTER_WIDTH * len(labels) > width


def slant(labels: Sequence[str], width: float = WIDTH) -> Json:
    """How labels along an x axis are set."""
    if labels and not crowded(labels, width):
        return {"labelAngle": 0}
    return {"labelAngle": -45, "labelLimit": 150}


def category_axis(
    dimension: Dimension,
    result: Result,
    along_x: bool = True,
    width: float = WIDTH,
    every: bool = False,
) -> Json:
    """Categories in the order of the rows. Labels in a sequence are thinned, unless `every`."""
    labels = labels_of(dimension, result)
    thinned = dimension.ordered and not every
    axis: Json = {"labelOverlap": "greedy" if thinned else False}
    if along_x and thinned and len(labels) > _ALL_LABELS_UP_TO and max(map(len, labels)) <= 10:
        axis |= {"labelAngle": 0, "labelSeparation": 12}
    elif along_x:
        axis |= slant(labels, width)
    else:
        # The title stands no further out than this, and must clear the longest label.
        axis["maxExtent"] = 240
    return dimension.output.channel(sort=None, axis=axis)


def in_label_order(dimension: Dimension, result: Result) -> Json:
    """Orders an axis whose categories do not lead the rows' order."""
    order = _in_order(dimension, labels_of(dimension, result))
    if result.rows:
        return {"scale": {"domain": order}}
    return {"sort": order if 0 < len(order) <= 100 else "ascending"}


def running_axis(dimension: Dimension, result: Result, width: float = WIDTH) -> Json:
    """The x axis of a line, whatever its dimension is."""
    if dimension.output.scale == "temporal":
        ticks = time_ticks(dimension.field.column, result.values(dimension.output), dimension.unit)
        return dimension.output.channel(axis=ticks)
    if dimension.continuous:
        whole = dimension.field.column.type == "integer" and not dimension.output.format
        steps = COUNT_TICKS if whole else {}
        return dimension.output.channel(scale={"zero": False, "nice": False}, axis=steps)
    return category_axis(dimension, result, width=width)


def measure_axis(measure: Measure, **more: Any) -> Json:
    return measure.output.channel(axis=COUNT_TICKS if measure.whole_numbers else {}, **more)


def color(dimension: Dimension, result: Result, order: Sequence[str] | None = None) -> Json:
    """A value keeps its colour under any filter. The leftovers are grey, and come last."""
    drawn = labels_of(dimension, result)
    leftovers = [label for label in (OTHER, MISSING) if label in drawn]
    labels = [label for label in order or _in_order(dimension, drawn) if label not in leftovers]
    known = [label for label in dimension.labels if label not in (OTHER, MISSING)]
    slots = known if set(labels) <= set(known) and len(known) <= len(PALETTE) else labels
    scale: Json = {}
    if len(slots) > len(PALETTE):
        scale["scheme"] = "tableau20" if len(drawn) <= 20 else "turbo"
    elif result.rows:
        scale["range"] = [PALETTE[slots.index(label)] for label in labels] + GREY[: len(leftovers)]
    if result.rows:
        scale["domain"] = labels + leftovers
    return dimension.output.channel("legend", type="nominal", scale=scale, sort=labels + leftovers)


def panels(dimension: Dimension | None, result: Result) -> Json | None:
    if dimension is None:
        return None
    order = _in_order(dimension, labels_of(dimension, result))
    return dimension.output.channel("header", sort=order, header={"labelLimit": 220})


def tooltip(outputs: Iterable[Output]) -> list[Json]:
    return [output.text() for output in outputs]


def label_format(output: Output, values: Iterable[Any], room: int = 6) -> str:
    """A number format in which these values take about `room` characters at most."""
    if output.format:
        return ".0%" if output.format == PERCENT else output.format
    sizes = [abs(value) for value in values if value is not None]
    largest = max(sizes, default=math.inf)
    if sizes and len(f"{largest:,.0f}") > room:
        return ".3~s"
    if largest >= 1000 or all(size == int(size) for size in sizes):
        return ",.0f"
    return ".1f" if largest >= 10 else ".2f" if largest >= 0.1 else ".2~g"


def by_title(measure: str, dimensions: Iterable[Dimension | None]) -> str:
    """As in "Total amount by region and month"."""
    names = list(dict.fromkeys(dimension.title for dimension in dimensions if dimension))
    if len(names) > 1:
        names = [", ".join(names[:-1]) + " and " + names[-1]]
    return " by ".join([measure, *names])


def extremes(result: Result, value: Output, where: Sequence[Output]) -> str:
    """A sentence on the highest and lowest drawn values, for alt text."""
    places = zip(*(result.values(output) for output in where), strict=True)
    marks = [(v, p) for v, p in zip(result.values(value), places, strict=True) if v is not None]
    if not marks:
        return ""
    high, low = (
        f"{figure(size)} ({', '.join(map(str, place))})"
        for size, place in (choose(marks, key=lambda mark: mark[0]) for choose in (max, min))
    )
    return f"Highest: {high}. Lowest: {low}." if len(marks) > 1 else f"Its one value is {high}."


def _in_order(dimension: Dimension, labels: list[str]) -> list[str]:
    places = {label: place for place, label in enumerate(dimension.labels)}
    numeric = dimension.field.column.numeric and not dimension.merges

    def key(label: str) -> tuple[bool, int, float, str]:
        number = float(label) if numeric and label not in (MISSING, OTHER) else 0
        return label == MISSING, places.get(label, len(places)), number, label

    return sorted(labels, key=key)


def time_ticks(column: Column, moments: Sequence[Any], unit: str | None = None) -> Json:
    """Put ticks on the starts of periods, so that no label is repeated or falls between two."""
    moments = moments or [column.minimum, column.maximum]
    try:
        start, end = (dt.date.fromisoformat(str(f(moments))[:10]) for f in (min, max))
    except (TypeError, ValueError):
        return {}
    days = (end - start).days
    finest = PERIODS[unit].days if unit else float(column.type == "date")
    if days / _TICKS > 200 or finest > 365:
        step = math.ceil(days / 365.25 / _TICKS) or 1
        return {"format": "%Y", "tickCount": {"interval": "year", "step": step}}
    if days > 90 or finest > 30:
        step = next(n for n in (1, 2, 3, 6, 12) if n * 30.44 >= max(days / _TICKS, finest) - 1)
        written = PERIODS[unit].format if unit == "quarter" else "%b %Y"
        return {"format": written, "tickCount": {"interval": "month", "step": step}}
    if days > 3 or finest >= 1:
        step = math.ceil((days + 1) / _TICKS / max(finest, 1)) * int(max(finest, 1))
        ticks = (start + dt.timedelta(days=day) for day in range(0, days + 1, step))
        values = [{"year": t.year, "month": t.month, "date": t.day, "utc": True} for t in ticks]
        return {"format": "%b %-d, %Y", "values": values}
    return {"format": "%b %-d %H:%M", "tickCount": _TICKS - 1}
