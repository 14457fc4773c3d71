from typing import Any

from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.measures import Measure, measure
from chartq_core.charts.outputs import figure
from chartq_core.charts.summaries import summarise
from chartq_core.charts.template import Aggregated


class Kpi(Aggregated):
    """One number: a count, total, average or the like."""

    def draw(self, on: Drawing) -> Chart:
        size = measure(on, self.value, self.aggregate, dates=True)
        result = on.result(summarise(on, [], [size]).name, [size.output])
        values = result.values(size.output)
        if values == [None]:
            on.note("No row has a value to compute this from.")
        number = size.output.text()
        if "format" in number:
            number["format"] = size.output.format or _format(size, values)
        valid = {"field": size.output.name, "valid": True}
        mark = {"type": "text", "fontSize": 56, "fontWeight": "bold", "align": "left", "x": 0}
        return Chart(
            size.title,
            result,
            {
                "width": 320,
                "height": 70,
                "mark": mark,
                "encoding": {
                    "text": {"condition": {"test": valid, **number}, "value": "–"}
                    if values == [None]
                    else number,
                    "tooltip": [size.output.text()],
                },
            },
            f"It is {figure(values[0])}." if values else "A single number.",
        )


def _format(size: Measure, values: list[Any]) -> str:
    if size.whole_numbers:
        return ",d"
    if not values or values[0] is None:
        return ",.4~f"
    if abs(values[0]) < 10:
        return ".4~r"
    return ",.0f" if round(values[0], 2) % 1 == 0 else ",.2f"
