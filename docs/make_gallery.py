"""Write docs/charts.md and its pictures from the templates.

With --check, write nothing, and fail if the page is stale or a picture is absent.
"""

import argparse
import io
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from chartq.demo import write_demo
from chartq.runner import Runner
from chartq_core.charts.examples import Example, read_examples
from chartq_core.charts.images import png
from chartq_core.charts.parameters import Parameter
from chartq_core.charts.template import Template
from chartq_core.contracts.outcomes import RenderVisualization, Rows, Visualization
from chartq_core.contracts.turns import Instantiation
from chartq_core.settings import Settings

PAGE = Path(__file__).with_name("charts.md")
PICTURES = PAGE.with_name("gallery")

_TABLE_ROWS = 6
_INTRODUCTION = """\
# Charts

Each chart is a template: one SQL query and a thin Vega-Lite view of its rows. A planner calls it as
a tool, and `POST /v1/yac/vis_instantiate` takes the same name and arguments. The examples are drawn
from the demo package, and are also the templates' tests.

`python docs/make_gallery.py` writes this page from the templates."""
_SHARED = {
    "table": "The table whose rows are counted. Optional if there is only one.",
    "title": "Replaces the chart's own title.",
    "value": "The field that is measured. Without it, a template that aggregates counts rows.",
    "aggregate": "`count` by default, or `sum` with a `value`.",
    "value2": "A second measure, with `aggregate2`. It may be in another table.",
    "time_unit": "Truncates dates, or folds them onto a cycle such as `weekday`.",
    "color": "Splits the marks by colour.",
    "facet": "Splits the chart into panels.",
    "grouping": '`{"groups": [{"label": "A", "values": ["x"]}]}` or `{"cuts": [18, 65]}`, for the '
    "category, or else the colour. To group both, add `color_grouping`. At most 10 strata.",
    "sort": "A leading `-` descends.",
    "log": "Applies to the axes that carry a quantity.",
    "reference": "A line on the measure's axis. In `combo` that is the left one.",
}
_FIELDS = {"number": "numeric field", "date": "date field"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    text, charts = _gallery()
    if check:
        absent = [name for name in charts if not (PICTURES / name).exists()]
        if absent or not PAGE.exists() or PAGE.read_text(encoding="utf-8") != text:
            sys.exit(f"{PAGE.name} is stale. Run: python docs/make_gallery.py")
        return
    PAGE.write_text(text, encoding="utf-8")
    PICTURES.mkdir(exist_ok=True)
    for old in PICTURES.glob("*.png"):
        old.unlink()
    for name, chart in charts.items():
        picture = Image.open(io.BytesIO(png(chart.spec or {}, scale=1))).convert("RGB")
        # A palette makes the file a quarter of the size.
        picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(PICTURES / name, optimize=True)


def _gallery() -> tuple[str, dict[str, Visualization]]:
    """The page, and the chart behind each of its pictures."""
    charts: dict[str, Visualization] = {}
    with Runner.temporary(Settings()) as runner, tempfile.TemporaryDirectory() as folder:
        package, library = runner.load([write_demo(Path(folder))]).id, runner.runtime.library
        blocks = [_INTRODUCTION, *_overview(list(library.templates.values()))]
        for tool, template in library.templates.items():
            blocks += [f"## {tool}", template.description(), _parameters(template)]
            for number, example in enumerate(read_examples(library.folders[tool]), 1):
                request = Instantiation(package=package, tool=tool, tool_args=example.arguments)
                outcome = runner.execute(request).outcomes[0]
                assert isinstance(outcome, RenderVisualization)
                chart, name = outcome.arguments, f"{tool}-{number}.png"
                blocks += _example(example, chart, name)
                if chart.spec:
                    charts[name] = chart
    return "\n\n".join(blocks) + "\n", charts


def _overview(templates: list[type[Template]]) -> Iterator[str]:
    yield _table(
        ["Template", "Shows", "Also from a cube"],
        [[f"[{t.name}](#{t.name})", t.description(), "yes" if t.cubes else ""] for t in templates],
    )
    yield "## Shared parameters"
    yield (
        "A field is `column`, or `table.column` in a related table. Where two keys lead to a "
        "table, name the key in its place: `origin_id.city`."
    )
    yield _table(["Parameter", "Meaning"], [[f"`{name}`", text] for name, text in _SHARED.items()])


def _parameters(template: type[Template]) -> str:
    own = (p for p in template.parameters().values() if p.name not in ("table", "title"))
    return _table(
        ["Parameter", "Takes", "Default", "Notes"],
        [[f"`{p.name}`", _takes(p), _default(p), p.description] for p in own],
    )


def _takes(parameter: Parameter) -> str:
    if parameter.choices:
        return ", ".join(f"`{choice}`" for choice in parameter.choices)
    if parameter.kind == "field":
        return _FIELDS.get(parameter.binds or "", "field")
    return f"list of {parameter.kind}" if parameter.kind in ("fields", "values") else parameter.kind


def _default(parameter: Parameter) -> str:
    if parameter.required:
        return "**required**"
    return "" if parameter.default is None else f"`{json.dumps(parameter.default)}`"


def _example(example: Example, chart: Visualization, picture: str) -> Iterator[str]:
    arguments = json.dumps(example.arguments, ensure_ascii=False)
    yield f"*{example.question}*\n\n```json\n{arguments}\n```"
    yield _rows(chart.table) if chart.table else f"![{chart.title}]({PICTURES.name}/{picture})"


def _rows(table: Rows) -> str:
    cells = [[_cell(value) for value in row] for row in table.rows[:_TABLE_ROWS]]
    more = [["…"] * len(table.columns)] if len(table.rows) > _TABLE_ROWS else []
    return _table(table.columns, cells + more)


def _cell(value: object) -> str:
    return f"{value:,.2f}" if isinstance(value, float) else "" if value is None else str(value)


def _table(headers: list[str], rows: list[list[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


if __name__ == "__main__":
    main()
