from pydantic import Field
from sqlglot import exp

from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.frames import Pick, frame
from chartq_core.charts.outputs import Output
from chartq_core.charts.parameters import AnyField
from chartq_core.charts.tables import stacked
from chartq_core.charts.template import Template
from chartq_core.data import fields
from chartq_core.sql.trees import column, select, sql

_HEADERS = (
    *("column", "type", "rows", "missing", "distinct"),
    *("minimum", "maximum", "mean", "median", "standard deviation"),
)
_FIGURES = """
SELECT $place AS place, $name AS "column", $type AS "type", COUNT(*) AS "rows",
       COUNT(*) - COUNT(v) AS "missing", COUNT(DISTINCT v) AS "distinct",
       LEFT(CAST(MIN(v) AS TEXT), 100) AS "minimum", LEFT(CAST(MAX(v) AS TEXT), 100) AS "maximum",
       $mean AS "mean", $median AS "median", $deviation AS "standard deviation"
FROM $rows
"""
_OF_QUANTITIES = {
    "mean": "AVG(CAST(v AS DOUBLE))",
    "median": "QUANTILE_CONT(CAST(v AS DOUBLE), 0.5)",
    "deviation": "STDDEV_SAMP(CAST(v AS DOUBLE))",
}


class Profile(Template):
    """Describe columns in a table: type, missing and distinct values, range, mean and median."""

    columns: list[AnyField] | None = Field(None, max_length=200)

    def draw(self, on: Drawing) -> Chart:
        names = self.columns or [own.name for own in on.table.columns]
        # Each column costs a pass over the rows, so only those of this page are computed.
        first, page = on.page.offset, names[on.page.offset :][: on.page.size]
        each = [_figures(on, on.field(name), place) for place, name in enumerate(page or names[:1])]
        figures = on.stage("figures", stacked(each if page else [each[0].limit(0)]))
        outputs = [Output(header, header, "nominal", column(header)) for header in _HEADERS]
        result = on.result(figures, outputs, [column("place")])
        if page and len(page) < len(names):
            on.note(f"Columns {first + 1:,} to {first + len(page):,} of {len(names):,} are shown.")
        description = f"A table with a row for each of {len(page):,} columns."
        return Chart(f"Profile of {on.table.label}", result, description=description)


def _figures(on: Drawing, field: fields.Field, place: int) -> exp.Select:
    measured = field.column.numeric and field.column.role == "measure"
    statistics = {
        name: sql(text if measured else "CAST(NULL AS DOUBLE)")
        for name, text in _OF_QUANTITIES.items()
    }
    rows = frame(on, [Pick("v", field)], [field])
    return select(
        _FIGURES,
        place=place,
        name=field.reference,
        type=field.column.type,
        rows=rows.name,
        **statistics,
    )
