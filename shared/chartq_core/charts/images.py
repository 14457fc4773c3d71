"""Draw a spec without a browser. Nothing is fetched."""

import re
from typing import Any

import orjson
import vl_convert

from chartq_core.errors import ChartqError, Invalid

MAX_PIXELS = 200_000_000


def picture(spec: dict[str, Any], format: str, scale: float) -> bytes | ChartqError:
    """The error is returned, not raised, as this runs on another thread or in another process."""
    try:
        if format == "png":
            return png(spec, scale)
        return pdf(spec) if format == "pdf" else svg(spec).encode()
    except ChartqError as error:
        return error


def svg(spec: dict[str, Any]) -> str:
    try:
        return vl_convert.vegalite_to_svg(_for_xml(spec), allowed_base_urls=[])
    except ValueError as error:
        raise Invalid("invalid_spec", f"The chart cannot be drawn. {str(error)[:300]}") from None


def png(spec: dict[str, Any], scale: float = 2) -> bytes:
    drawn = svg(spec)
    size = re.search(r'width="([\d.]+)" height="([\d.]+)"', drawn)
    width, height = (float(side) for side in size.groups()) if size else (1, 1)
    if width * height * scale**2 > MAX_PIXELS or min(width, height) * scale < 1:
        most = (MAX_PIXELS / (width * height)) ** 0.5
        raise Invalid(
            "invalid_scale",
            f"This chart can be a PNG at a scale from 0.1 to {most:.1f}. Or use svg.",
        )
    return vl_convert.svg_to_png(drawn, scale=scale)


def pdf(spec: dict[str, Any]) -> bytes:
    return vl_convert.svg_to_pdf(svg(spec))


def _for_xml(spec: dict[str, Any]) -> str:
    """The spec as JSON, without the control characters that no XML document may hold."""
    escapes = r"\\(?:u00(?:0[0-8bcef]|1[0-9a-f])|[bf]|(.))|[\ufffe\uffff]"
    return re.sub(escapes, lambda m: m[0] if m[1] else "�", orjson.dumps(spec).decode())
