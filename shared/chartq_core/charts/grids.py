"""The view of a grid of shaded cells."""

from chartq_core.charts.drawing import Drawing, Result
from chartq_core.charts.outputs import PERCENT, Json, Output
from chartq_core.charts.views import WIDTH, label_format

# The shades are translucent, so the theme's own text colour can be read on each, in any theme.
_HIGH, _NONE, _LOW = "rgba(20,125,200,0.85)", "rgba(20,125,200,0.1)", "rgba(220,110,0,0.9)"
_NEUTRAL = "rgba(140,140,140,0.07)"
_WIDEST = 760


def width(columns: int, ordered: bool) -> int:
    """Labels that have an order may be thinned out. Any others each need their room."""
    return max(columns * (2 if ordered else 18), min(columns * 90, max(WIDTH, _roomy(columns))))


def height(rows: int, ordered: bool) -> int:
    return max(rows * (2 if ordered else 16), min(rows * 36, max(300, min(rows * 22, 600))))


def fits_labels(result: Result, value: Output, columns: int) -> bool:
    """Whether each cell can hold its figure."""
    sizes = [abs(size) for size in result.values(value) if size is not None]
    if not sizes or len(sizes) > 25 * columns:
        return False
    characters = 4 if value.format == PERCENT else min(6, len(f"{max(sizes):,.0f}"))
    if any(size != int(size) for size in sizes) and value.format != PERCENT:
        characters = 6
    return (characters + 1) * 7 * columns <= width(columns, ordered=True)


def cells(
    on: Drawing, result: Result, value: Output, labelled: bool, log: bool = False
) -> list[Json]:
    """The layers of shaded cells and, if `labelled`, of their figures."""
    sizes = [size for size in result.values(value) if size is not None]
    scale: Json = {"range": [_NONE, _HIGH], "interpolate": "rgb"}
    if sizes and min(sizes) < 0 < max(sizes):
        reach = max(map(abs, sizes))
        scale |= {"range": [_LOW, _NEUTRAL, _HIGH], "domain": [-reach, 0, reach]}
    if result.rows is not None and not sizes:
        scale["domain"] = [0, 1]
    if log:
        scale["type"] = "log" if sizes and min(sizes) > 0 else "symlog"
        on.note("The colours are on a logarithmic scale.")
    shade = value.channel("legend", scale=scale, legend={"gradientLength": 160, "tickCount": 5})
    layers: list[Json] = [{"mark": {"type": "rect"}, "encoding": {"color": shade}}]
    if labelled:
        known = {"field": value.name, "valid": True}
        text = value.text() | {"format": label_format(value, sizes)}
        layers.append(
            {
                "mark": {"type": "text", "fontSize": 11},
                "encoding": {"text": {"condition": {"test": known, **text}, "value": ""}},
            }
        )
    return layers


def _roomy(columns: int) -> int:
    return min(columns * 38, _WIDEST)
