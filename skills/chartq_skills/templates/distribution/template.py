from typing import Literal

from chartq_core.charts.comparisons import Compared
from chartq_core.charts.drawing import Chart, Drawing

from .boxes import boxes
from .strips import strips
from .violins import violins


class Distribution(Compared):
    """The spread of a number, by category: box plot, violin or strip."""

    kind: Literal["box", "violin", "strip"] = "box"

    def draw(self, on: Drawing) -> Chart:
        return {"box": boxes, "violin": violins, "strip": strips}[self.kind](self, on)
