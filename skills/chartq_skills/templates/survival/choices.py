"""The dropdowns of a survival chart: only what can be drawn beside its other arguments."""

from typing import Any

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.groupings import MAX_STRATA
from chartq_core.data.fields import Field
from chartq_core.data.relations import fans_out

from .events import is_indicator
from .parameters import Arguments
from .strata import is_quantitative


def narrowed(
    given: Arguments, parameter: str, usual: list[Any] | None, on: Drawing
) -> list[Any] | None:
    if usual is None or given.parameters()[parameter].kind != "field":
        return usual
    held, cube = getattr(given, parameter), on.table.cube
    if parameter == "count" and cube:
        return list(cube.additive)
    if held is None and parameter != "stratifier":
        return None
    if parameter == "duration" and cube:
        usual = [name for name in cube.dimensions if on.table.column(name).numeric]
    offered = [
        name for name in usual if name == held or _fits(given, parameter, on.field(name), on)
    ]
    return offered if held is None or held in offered else [*offered, held]


def _fits(given: Arguments, parameter: str, field: Field, on: Drawing) -> bool:
    target = field.column
    match parameter:
        case "stratifier":
            several = fans_out(field.path) or bool(given.subject or given.time)
            count = (target.distinct or 0) + field.may_be_missing + several
            return count <= MAX_STRATA and not is_quantitative(target)
        case "event":
            named = given.event_values or given.start_values
            return not named and is_indicator(target) and field.path == on.field(given.event).path
        case "time" | "last_seen":
            held = on.field(getattr(given, parameter))
            alike = target.temporal if held.column.temporal else target.role == "measure"
            return alike and field.path == held.path
        case "duration" | "count":
            return field.path == on.field(getattr(given, parameter)).path
    return False
