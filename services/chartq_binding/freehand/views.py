"""Turn an accepted spec into Vega-Lite that draws its result's fields, whatever they are called."""

import re
from typing import Any

from sqlglot import exp

from chartq_binding.freehand.subset import Channel, SortBy, Spec, Unit
from chartq_core.charts.outputs import Json, Output, Scale
from chartq_core.charts.splits import MAX_CATEGORIES
from chartq_core.charts.views import HEIGHT, WIDTH
from chartq_core.contracts.outcomes import Rows
from chartq_core.errors import Invalid, listing, nearest, quoted

_GUIDES = {
    **dict.fromkeys(("x", "y"), "axis"),
    **dict.fromkeys(("row", "column", "facet"), "header"),
    **dict.fromkeys(("color", "fill", "stroke", "opacity", "size", "shape"), "legend"),
}
_TAKEN_BY_JAVASCRIPT = ("__proto__", "constructor", "toString", "valueOf")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]*Z?)?)?")


def view_of(spec: Spec, found: Rows) -> Json:
    """Marks each moment in the rows as UTC, so that it is drawn as written in every time zone."""
    if len(set(found.columns)) < len(found.columns):
        raise Invalid("invalid_sql", f"Two columns share a name: {listing(found.columns)}.")
    small = any(name in ("row", "column", "facet") for name, _ in spec.channels())
    view: Json = {
        "width": spec.width or (WIDTH // 2 if small else WIDTH),
        "height": spec.height or (HEIGHT * 2 // 3 if small else HEIGHT),
        **_unit(spec, found),
    }
    if spec.layer:
        view["layer"] = [_unit(unit, found) for unit in spec.layer]
    if spec.resolve:
        view["resolve"] = spec.resolve.model_dump()
    return view


def _unit(unit: Unit, found: Rows) -> Json:
    view: Json = {"mark": unit.mark.model_dump(exclude_none=True)} if unit.mark else {}
    encoding = {}
    for name, channels in unit.encoding.items():
        made = [_channel(name, channel, found) for channel in channels]
        encoding[name] = made if len(made) != 1 else made[0]
    return view | {"encoding": encoding} if encoding else view


def _channel(name: str, channel: Channel, found: Rows) -> Json:
    given: Json = channel.model_dump(exclude_unset=True)
    if channel.field is None:
        return given
    field = given.pop("field")
    escaped, values = (
        _escaped(field, found),
        [row[found.columns.index(field)] for row in found.rows],
    )
    if name.endswith("2"):
        return {"field": escaped}
    if isinstance(channel.sort, SortBy):
        given["sort"]["field"] = _escaped(channel.sort.field, found)
    scale = _scale(channel, values)
    if scale == "temporal":
        _mark_as_utc(found, found.columns.index(field))
        given["scale"] = (given.get("scale") or {}) | {"type": "utc"}
    elif scale != "quantitative" and len(set(values)) > MAX_CATEGORIES and name in _GUIDES:
        raise Invalid(
            "too_many_marks", f"{quoted(field)} has more than {MAX_CATEGORIES} categories to label."
        )
    given.pop("type", None)
    untitled = {"title": None} if given.pop("title", "") is None else {}
    written = channel.format or (
        "%Y-%m-%d" if scale == "temporal" and name not in _GUIDES else None
    )
    output = Output(escaped, channel.shown_title, scale, exp.null(), written)
    if name in ("text", "tooltip"):
        return output.text() | untitled
    if scale == "temporal" and name not in ("x", "y", "color"):
        given.pop("scale")
        return output.text() | untitled
    made = output.channel(_GUIDES.get(name), **given) | untitled
    return _without_empty_formats(made)


def _without_empty_formats(channel: Json) -> Json:
    for guide in ("axis", "legend"):
        if channel.get(guide) and channel[guide].get("format", "") is None:
            del channel[guide]["format"]
    return channel


def _escaped(field: str, found: Rows) -> str:
    if field not in found.columns:
        raise Invalid(
            "unknown_field",
            f"The spec draws {quoted(field)}, but the query gives {nearest(field, found.columns)}.",
        )
    if re.search(r"[\"'\\\x00-\x1f\u2028\u2029]", field) or field in _TAKEN_BY_JAVASCRIPT:
        raise Invalid(
            "unknown_field",
            f"Vega-Lite cannot draw a field named {quoted(field)}. Give it an alias.",
        )
    return re.sub(r"[.\[\]]", r"\\\g<0>", field)


def _scale(channel: Channel, values: list[Any]) -> Scale:
    known = [value for value in values if value is not None]
    numbers = all(isinstance(value, int | float) for value in known)
    dates = all(isinstance(value, str) and _DATE.fullmatch(value) for value in known)
    if channel.type is None and not known:
        raise Invalid("invalid_spec", f"Give {quoted(channel.field)} a type.")
    scale = channel.type or ("quantitative" if numbers else "temporal" if dates else "nominal")
    if not {"quantitative": numbers, "temporal": dates}.get(scale, True):
        raise Invalid(
            "invalid_spec",
            f"{quoted(channel.field)} holds values such as {quoted(known[0])}, which are not "
            f"{scale}. Use the type ordinal or nominal, or convert them in the SQL.",
        )
    return scale


def _mark_as_utc(found: Rows, place: int) -> None:
    for row in found.rows:
        if row[place] and len(row[place]) > len("2024-01-31"):
            row[place] = row[place].replace(" ", "T").removesuffix("Z") + "Z"
