"""Draw a spec without a browser."""

import vl_convert

from chartq_core.charts.outputs import Json


def png(spec: Json, scale: float = 2) -> bytes:
    return vl_convert.vegalite_to_png(spec, scale=scale, allowed_base_urls=[])


def svg(spec: Json) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
