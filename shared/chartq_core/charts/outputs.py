"""The columns of a chart's result, and how each one is shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sqlglot import exp

Json = dict[str, Any]
Scale = Literal["nominal", "ordinal", "quantitative", "temporal"]

NUMBER = ",.10~r"
PERCENT = ".1%"
YEAR = "d"
# Across a span of one or two, Vega puts ticks on halves whatever their least step is said to be.
WHOLE_TICKS = {"tickMinStep": 1, "labelExpr": "datum.value % 1 ? '' : datum.label"}
COUNT_TICKS = WHOLE_TICKS | {"format": ",d"}

# Vega keeps a row's fields on a plain object, where these names are taken.
JAVASCRIPT_NAMES = (
    *("__proto__", "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable"),
    *("toLocaleString", "toString", "valueOf"),
    *("__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"),
)
# Under these keys, a tooltip makes its value the heading, or fetches it as a picture.
_TOOLTIP_KEYS = ("title", "image")


@dataclass(frozen=True, eq=False)
class Output:
    name: str
    title: str
    scale: Scale
    value: exp.Expr
    """Its SQL, over the columns of the query's last stage."""
    format: str | None = None

    def channel(self, guide: str | None = "axis", **more: Any) -> Json:
        """An encoding of this column. `guide` is `axis`, `legend`, `header` or None."""
        channel: Json = {"field": self.name, "type": self.scale, "title": _inert(self.title)}
        defaults: Json = {} if channel["title"] == self.title else {"title": self.title}
        if self.format == YEAR:
            defaults |= {"format": YEAR} | (WHOLE_TICKS if guide != "header" else {})
        elif self.format == PERCENT:
            defaults["format"] = "~%"
        if self.scale == "temporal":
            # A date without a zone is drawn as UTC, so that it reads the same everywhere.
            channel["scale"] = {"type": "utc"} | more.pop("scale", {})
            defaults["format"] = self.format
        if guide and more.get(guide, {}) is not None and (defaults or more.get(guide)):
            more[guide] = defaults | more.get(guide, {})
        return channel | more

    def text(self) -> Json:
        """An encoding of this column as a tooltip's line or a text mark."""
        title = _inert(self.title)
        title = title.capitalize() if title in _TOOLTIP_KEYS else title
        channel: Json = {"field": self.name, "type": self.scale, "title": title}
        if self.scale == "temporal":
            channel["timeUnit"] = "utcyearmonthdatehoursminutesseconds"
        if self.scale in ("temporal", "quantitative"):
            channel["format"] = self.format or NUMBER
        return channel


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """A name that differs from the taken ones, even ignoring case, as SQL does.

    >>> free_name("Count", ["count"])
    'Count_2'
    """
    lowered = {name.lower() for name in taken}
    name, number = wanted, 1
    while name.lower() in lowered:
        number += 1
        name = f"{wanted}_{number}"
    return name


def field_name(wanted: str, taken: Iterable[str]) -> str:
    """A free name that Vega-Lite reads as one plain field, with no escaping.

    >>> field_name("mass[kg]", [])
    'mass_kg'
    """
    plain = re.sub(r"[^\w %$-]+", "_", wanted).strip("_ ")[:60]
    return free_name(plain or "field", [*taken, *JAVASCRIPT_NAMES])


def figure(value: Any) -> str:
    """A number in a sentence.

    >>> figure(1234567), figure(3700.6622), figure(0.012345)
    ('1,234,567', '3,700.66', '0.01235')
    """
    if not isinstance(value, int | float):
        return "no value" if value is None else str(value)
    return f"{value:.4g}" if abs(value) < 10 else f"{value:,.2f}".rstrip("0").rstrip(".")


def _inert(title: str) -> str:
    # Vega-Lite pastes a field's title into an expression's string, and escapes only the quotes.
    return " ".join(title.replace("\\", "\\\\").split())
