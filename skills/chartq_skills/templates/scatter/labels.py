"""Names beside the points of a small scatter plot, as long as no two would collide."""

from itertools import combinations

from chartq_core.charts.drawing import Result
from chartq_core.charts.outputs import Json, Output
from chartq_core.charts.spreads import number_axis
from chartq_core.charts.views import HEIGHT, WIDTH

_MOST = 25
_LONGEST = 24
# The share of an axis that its padding leaves to the points.
_FILLED = 0.85


def point_labels(result: Result, x: Output, y: Output, label: Output) -> list[Json]:
    """A text layer, or none."""
    names = result.values(label)
    if not 1 < len(names) <= _MOST or max(map(len, names)) > _LONGEST:
        return []
    widths = [sum(6 + 6 * (ord(letter) > 0x2E7F) for letter in name) for name in names]
    boxes = zip(_pixels(result, x, WIDTH), _pixels(result, y, HEIGHT), widths, strict=True)
    for (x1, y1, w1), (x2, y2, w2) in combinations(boxes, 2):
        if abs(x1 - x2) < (w1 + w2) / 2 and abs(y1 - y2) < 13:
            return []
    encoding = {"x": number_axis(x), "y": number_axis(y), "text": label.text()}
    return [{"mark": {"type": "text", "dy": -11, "fontSize": 11}, "encoding": encoding}]


def _pixels(result: Result, axis: Output, length: int) -> list[float]:
    values = result.values(axis)
    span = max(values) - min(values) or 1
    return [value / span * length * _FILLED for value in values]
