from pydantic import Field

from chartq_core.charts import views
from chartq_core.charts.drawing import Chart, Drawing
from chartq_core.charts.measures import measure
from chartq_core.charts.parameters import CategoryField
from chartq_core.charts.rankings import Ranked
from chartq_core.charts.splits import split
from chartq_core.charts.summaries import summarise
from chartq_core.charts.tables import paged, under_names
from chartq_core.sql.trees import select


class Summary(Ranked):
    """A table of a measure for each category, however many there are."""

    most = None

    by: list[CategoryField] | None = Field(None, max_length=5, description="More categories.")

    def draw(self, on: Drawing) -> Chart:
        first = self.categories(on)
        more = [split(on, f"by{i}", name, most=None) for i, name in enumerate(self.by or [])]
        size = measure(on, self.value, self.aggregate, dates=True)
        summary = summarise(on, [first, *more], [size], self.cut())
        outputs = [*(dimension.output for dimension in summary.dimensions), size.output]
        names = [self.category, *(self.by or []), size.output.name]

        def count() -> int | None:
            found = on.probe(select("SELECT COUNT(*) FROM $groups", groups=summary.name))
            return found[0][0] if found else None

        order = summary.order(self.ranking())
        result, description = paged(on, summary.name, under_names(outputs, names), order, count)
        title = views.by_title(size.title, summary.dimensions) + self.suffix()
        return Chart(title, result, description=description)
