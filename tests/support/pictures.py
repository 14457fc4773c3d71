"""Read what a rendered chart shows."""

from collections import Counter
from xml.etree import ElementTree

from chartq_core.charts.images import svg

_SVG = "{http://www.w3.org/2000/svg}"


def marks(picture: str) -> Counter:
    """How many data marks of each kind an SVG has. Axes and legends are not counted."""
    found = Counter()
    for group in ElementTree.fromstring(picture).iter(f"{_SVG}g"):
        classes = group.get("class", "").split()
        if "role-mark" in classes:
            found[classes[0].removeprefix("mark-")] += len(group)
    return found


def texts(spec) -> list[str]:
    """Every piece of text in the picture, in drawing order."""
    root = ElementTree.fromstring(svg(spec))
    return ["".join(text.itertext()) for text in root.iter(f"{_SVG}text")]
