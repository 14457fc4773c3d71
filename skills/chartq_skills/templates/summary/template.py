from dataclasses import replace

from pydantic import Field
from sqlglot import exp

from chartq_core.charts import summaries, views
from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.drawing import Chart, Drawing, descending
from chartq_core.charts.measures import Aggregate, measure, second_measure
from chartq_core.charts.outputs import Output
from chartq_core.charts.parameters import CategoryField, Count, NumberField, SeriesField
from chartq_core.charts.rankings import Ranked
from chartq_core.charts.splits import holds_dates, most_groups, split
from chartq_core.charts.summaries import side_by_side, summarise
from chartq_core.charts.tables import paged, under_names
from chartq_core.data.relations import Path
from chartq_core.errors import Invalid
from chartq_core.sql.trees import column, select

from .pivots import MAX_COLUMNS, headers, pivoted


class Summary(Ranked):
    """A table of a measure for each category, however many there are; also pivots and rankings."""

    most = None

    by: list[CategoryField] | None = Field(None, max_length=5, description="More categories.")
    value2: NumberField | None = None
    aggregate2: Aggregate | None = None
    pivot: SeriesField | None = Field(None, description="Its values become columns.")
    rank: Count | None = Field(None, description="Rank and keep N; with by, in each category.")

    def draw(self, on: Drawing) -> Chart:
        self.check(on)
        by = self._dimensions(on)
        sizes = [measure(on, self.value, self.aggregate, dates=True)]
        if self.value2 or self.aggregate2:
            sizes.append(second_measure(on, self.value2, self.aggregate2))
        cut = self.cut()
        summary = summarise(on, by, sizes, cut) if cut else side_by_side(on, by, sizes)
        source, order = summary.name, summary.order(self.ranking())
        names = self._names()
        outputs = [
            replace(d.output, name=n) for d, n in zip(summary.dimensions, names, strict=True)
        ]
        outputs += [size.output for size in sizes]
        if self.rank:
            source, order = self._ranked(on, summary)
            outputs.append(Output("rank", "Rank", "quantitative", column("standing")))
        if self.pivot and (labels := headers(on, summary, by[-1])) is not None:
            source, outputs, order = pivoted(on, summary, labels, self.ranking())
        elif self.pivot:
            on.note(f"The values of {by[-1].title} are not listed, so they are rows, not columns.")

        outputs = under_names(outputs, [output.name for output in outputs])
        result, description = paged(on, source, outputs, order)
        measured = " and ".join([sizes[0].title, *(size.phrase for size in sizes[1:])])
        title = views.by_title(measured, summary.dimensions) + self.suffix()
        return Chart(title, result, description=description)

    def check(self, on: Drawing) -> None:
        super().check(on)
        if self.pivot and (self.rank or self.value2 or self.aggregate2):
            raise Invalid("invalid_arguments", "A pivot has one measure and no rank.")
        if self.rank and self.cut():
            raise Invalid("invalid_arguments", "Give rank, top or bottom: only one of them.")

    def fits(self, on: Drawing) -> bool:
        if self.time_unit and not any(holds_dates(on, name) for name in self._names()):
            return False
        one_table = self._path(on, self.value) == self._path(on, self.value2)
        if self.cut() and (self.value2 or self.aggregate2) and not one_table:
            return False
        return most_groups(on, self.pivot, self.time_unit) <= MAX_COLUMNS

    def _names(self) -> list[str]:
        return [self.category, *(self.by or []), *filter(None, [self.pivot])]

    @staticmethod
    def _path(on: Drawing, reference: str | None) -> Path:
        return on.field(reference).path if reference else ()

    def _dimensions(self, on: Drawing) -> list[Dimension]:
        """`time_unit` goes to the first field that holds dates."""
        names = self._names()
        timed = next((place for place, name in enumerate(names) if holds_dates(on, name)), 0)
        return [
            split(
                on,
                f"by{place}",
                name,
                time_unit=self.time_unit if place == timed else None,
                grouping=None if place else self.grouping,
                most=MAX_COLUMNS if self.pivot and place == len(names) - 1 else None,
            )
            for place, name in enumerate(names)
        ]

    def _ranked(
        self, on: Drawing, summary: summaries.Summary
    ) -> tuple[exp.Identifier, list[exp.Expr]]:
        """The last category is ranked within those before it."""
        (*within, last), size = summary.dimensions, summary.measures[0].column
        lowest = self.sort == "value"
        ranked = select(
            "SELECT * FROM (SELECT *, RANK() OVER (PARTITION BY $within ORDER BY $size) AS standing"
            " FROM $grouped) AS ranks WHERE standing <= $rank",
            within=[dimension.column for dimension in within],
            size=size if lowest else descending(size),
            grouped=summary.name,
            rank=self.rank,
        )
        on.note(
            f"Rank 1 is the {'lowest' if lowest else 'highest'}, and ties share a rank. "
            f"Any below rank {self.rank} are left out."
        )
        order = [*(dimension.order for dimension in within), column("standing"), last.order]
        return on.stage("ranked", ranked), order
