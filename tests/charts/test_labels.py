"""What is written on a chart, for values that a renderer could mistake for something else."""

import pandas as pd
import pytest

from chartq_core.charts.images import svg
from chartq_core.errors import Invalid
from tests.support.local import frame_of
from tests.support.pictures import marks, texts

ODD = ["__proto__", "constructor", "toString", 'a"b', "c\\", "x\u2028y"]


@pytest.mark.parametrize(
    ("tool", "arguments", "mark", "count"),
    [
        ("bar", {"category": "image", "color": "image", "facet": "image"}, "rect", 6),
        ("pareto", {"category": "image"}, "rect", 6),
        ("ecdf", {"value": "size", "color": "image"}, "line", 6),
        ("survival", {"duration": "size", "event": "died", "stratifier": "image"}, "line", 6),
    ],
)
def test_names_that_javascript_has_taken_are_drawn(local, tool, arguments, mark, count):
    rows = pd.DataFrame({"image": ODD * 2, "size": range(20, 32), "died": [0] * 6 + [1] * 6})
    chart = local.draw(local.load({"t": rows}), tool, arguments)
    assert set(ODD) <= set(frame_of(chart).to_numpy().ravel())
    assert marks(svg(chart["arguments"]["spec"]))[mark] == count


def test_a_tooltip_does_not_fetch_a_column_named_image(local):
    chart = local.draw(local.load({"t": "image\na.png\nb.png\n"}), "bar", {"category": "image"})
    assert chart["arguments"]["spec"]["encoding"]["tooltip"][0]["title"] == "Image"


@pytest.mark.parametrize("years", [[2023, 2024], [2023, 2024, 2025]])
def test_few_years_and_small_counts_are_labelled_once_each(local, years):
    chart = local.draw(local.load({"t": pd.DataFrame({"year": years * 2})}), "line", {"x": "year"})
    numbers = [text for text in texts(chart["arguments"]["spec"]) if text[:1].isdigit()]
    assert numbers == [*map(str, years), "0", "1", "2"]


def test_long_labels_cannot_take_a_reply_over_a_megabyte(local):
    package = local.load({"t": pd.DataFrame({"k": [f"{n} {'x' * 20_000}" for n in range(60)]})})
    with pytest.raises(Invalid, match="1 MB"):
        local.draw(package, "bar", {"category": "k"})
