"""Templates whose parameters depend on each other. One rule gives the refusal and the dropdown."""

from typing import Any

from chartq_core.charts.drawing import Drawing
from chartq_core.charts.measures import adds_up
from chartq_core.charts.template import Template
from chartq_core.errors import Invalid

# These put several values of a dimension into one group.
_MERGING = ("time_unit", "grouping", "top", "bottom")


class Constrained(Template):
    def check(self, on: Drawing) -> None:
        """Refuse arguments that do not go together. It runs no query; `draw` calls it first."""

    def fits(self, on: Drawing) -> bool:
        """False where the profiles suggest that the rows themselves may lead to a refusal."""
        return True

    def choices(self, parameter: str, usual: list[Any] | None, on: Drawing) -> list[Any] | None:
        kind, current = self.parameters()[parameter].kind, getattr(self, parameter)
        if usual is None or kind == "fields":
            return usual
        if kind in ("field", "choice", "boolean"):
            kept = [c for c in usual if c == current or self._allows(on, parameter, c)]
            return kept or None
        return usual if current is not None or self._allows(on, parameter, 2) else None

    def _allows(self, on: Drawing, parameter: str, value: Any) -> bool:
        changed = self.model_copy(update={parameter: value})
        try:
            changed.check(on)
        except Invalid:
            return False
        return changed.fits(on) and not (on.table.cube and changed._sums_averages(on))

    def _sums_averages(self, on: Drawing) -> bool:
        given = {name: value for name, value in self if value}
        measures = (value for name, value in given.items() if name.startswith("value"))
        merges = any(name.endswith(_MERGING) for name in given)
        return merges and not all(adds_up(on, reference, None) for reference in measures)
