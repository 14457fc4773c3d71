from itertools import combinations_with_replacement
from typing import Literal

from pydantic import Field
from sqlglot import exp

from chartq_core.charts import views
from chartq_core.charts.dimensions import lookup
from chartq_core.charts.drawing import Chart, Drawing, Result
from chartq_core.charts.frames import Frame, Pick, frame, present
from chartq_core.charts.measures import quantity
from chartq_core.charts.outputs import Json, Output, free_name
from chartq_core.charts.parameters import NumberField
from chartq_core.charts.template import Template
from chartq_core.errors import Invalid, listing
from chartq_core.sql.trees import column, named, select, sql

_MOST = 20
_BY_DEFAULT = 12
# See-through colours darken a dark page and lighten a light one, so the theme's text stays legible.
_COLORS = ["rgba(213, 94, 0, 0.72)", "rgba(150, 150, 150, 0.1)", "rgba(0, 114, 178, 0.68)"]

# Tied values share the mean of their ranks.
_RANK = "(RANK() OVER (ORDER BY $v) + COUNT(*) OVER (ORDER BY $v)) / 2"
# Each pair is computed once, then read for both halves of the matrix.
_CELLS = """
SELECT i, j, IF(ABS(rs[pair]) < 2, GREATEST(-1, LEAST(1, rs[pair])), NULL) AS r, ns[pair] AS n
FROM (
    SELECT i, j, GREATEST(i, j) + LEAST(i, j) * (2 * $k - LEAST(i, j) - 1) // 2 + 1 AS pair
    FROM (SELECT UNNEST(GENERATE_SERIES(0, $k - 1)) AS i) AS down
    CROSS JOIN (SELECT UNNEST(GENERATE_SERIES(0, $k - 1)) AS j) AS across
) AS pairs CROSS JOIN $totals
WHERE total > 0
"""


class Correlation(Template):
    """A matrix of the correlations between numbers."""

    needs = ("number", "number")

    columns: list[NumberField] | None = Field(
        None, min_length=2, max_length=_MOST, description="By default, all."
    )
    method: Literal["pearson", "spearman"] = "pearson"

    def draw(self, on: Drawing) -> Chart:
        picks = [quantity(on, f"v{i}", name) for i, name in enumerate(self._references(on))]
        rows = frame(on, picks, [pick.field for pick in picks])
        source = rows.name
        if self.method == "spearman":
            source = _ranked(on, rows, picks)
        elif any(pick.field.may_be_missing for pick in picks):
            on.note("Each pair is computed from the rows that have both values.")
        pairs = list(combinations_with_replacement(picks, 2))
        totals = select(
            "SELECT [$rs] AS rs, [$ns] AS ns, COUNT(*) AS total FROM $rows",
            rs=[_coefficient(a, b) for a, b in pairs],
            ns=[_count(a, b) for a, b in pairs],
            rows=source,
        )
        cells = on.stage("cells", select(_CELLS, k=len(picks), totals=on.stage("totals", totals)))
        labels: list[str] = []
        for pick in picks:
            labels.append(free_name(pick.field.label, labels))
        down, across = (
            on.output(name, name.title(), lookup(column(key), dict(enumerate(labels))), "nominal")
            for name, key in (("field", "i"), ("with", "j"))
        )
        r = on.output("correlation", "Correlation", column("r"), format=".2f")
        count = on.output("count", "Number of rows", column("n"))
        result = on.result(cells, [down, across, r, count], [column("i"), column("j")])
        if None in result.values(r):
            on.note(
                "A cell is blank where a field does not vary, or fewer than two rows have both."
            )
        return Chart(
            f"{self.method.title()} correlation"
            + (f" of {', '.join(labels[:-1])} and {labels[-1]}" if len(labels) < 4 else "s"),
            result,
            _matrix(result, labels, down, across, r),
            f"A correlation matrix of {len(labels)} fields.{_strongest(result)}",
        )

    def _references(self, on: Drawing) -> list[str]:
        numbers = [own.name for own in on.table.columns if own.role == "measure"]
        if not self.columns and len(numbers) > _BY_DEFAULT:
            on.note(f"The first {_BY_DEFAULT} of {len(numbers)} numeric columns are shown.")
        chosen = list(dict.fromkeys(self.columns or numbers[:_BY_DEFAULT]))
        if len(chosen) < 2:
            raise Invalid(
                "invalid_arguments",
                "A correlation needs two different numeric fields in columns. "
                f"The table's own are {listing(numbers)}.",
            )
        return chosen


def _ranked(on: Drawing, rows: Frame, picks: list[Pick]) -> exp.Identifier:
    ranks = [named(sql(_RANK, v=pick.column), pick.role) for pick in picks]
    complete = present(on, rows, picks).name
    return on.stage("ranked", select("SELECT $ranks FROM $rows", ranks=ranks, rows=complete))


def _coefficient(a: Pick, b: Pick) -> exp.Expr:
    if a is b:
        return sql("IF(MAX($a) > MIN($a), CAST(1 AS DOUBLE), NULL)", a=a.column)
    return sql("CORR($a, $b)", a=a.column, b=b.column)


def _count(a: Pick, b: Pick) -> exp.Expr:
    if a.field.may_be_missing or b.field.may_be_missing:
        return sql("REGR_COUNT($a, $b)", a=a.column, b=b.column)
    return sql("COUNT(*)")


def _matrix(result: Result, labels: list[str], down: Output, across: Output, r: Output) -> Json:
    side = max(32 * len(labels), min(90 * len(labels), 440))
    bare = {"title": None, "domain": False}
    slant = {"labelAngle": -45 if views.crowded(labels, side) else 0}
    scale = {"domain": [-1, 0, 1], "range": _COLORS, "interpolate": "rgb"}
    legend = {
        "format": ".1~f",
        "values": [-1, -0.5, 0, 0.5, 1],
        "gradientLength": min(side - 30, 200),
    }
    place = {
        "x": across.channel(scale={"domain": labels, "padding": 0.03}, axis=bare | slant),
        "y": down.channel(scale={"domain": labels, "padding": 0.03}, axis=bare),
        "tooltip": views.tooltip(result.outputs),
    }
    known = [{"filter": {"field": r.name, "valid": True}}]
    layers = [
        {"mark": "rect", "encoding": {"color": r.channel("legend", scale=scale, legend=legend)}},
        {
            "mark": {"type": "text", "fontSize": 12 if len(labels) < 12 else 10},
            "encoding": {"text": r.text()},
        },
    ]
    return {"width": side, "height": side, "transform": known, "encoding": place, "layer": layers}


def _strongest(result: Result) -> str:
    pairs = [(abs(r), a, b, r) for a, b, r, _ in result.rows or [] if a < b and r is not None]
    if not pairs:
        return ""
    _, a, b, r = max(pairs)
    return f" The strongest is {r:.2f}, between {a} and {b}."
