"""Outcomes, written for a terminal."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from chartq.cli.terminal import printable
from chartq_core.charts.outputs import figure
from chartq_core.contracts.outcomes import Outcome, Visualization

_MOST_ROWS = 40


def print_outcomes(
    outcomes: Sequence[Outcome], reading_notes: Sequence[str], written: Sequence[Path]
) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 10_000)
    for outcome in outcomes:
        for part in _parts(outcome):
            console.print(part)
    for note in reading_notes:
        console.print(_text(f"Reading: {note}", "dim"))
    for path in written:
        console.print(_text(f"Wrote {path}"), soft_wrap=True)


def _parts(outcome: Outcome) -> Iterator[RenderableType]:
    match outcome.name:
        case "RenderVisualization":
            yield from _chart(outcome.arguments)
        case "FreeTextExplain":
            segments = outcome.arguments.text
            yield _text("".join(s if isinstance(s, str) else figure(s.value) for s in segments))
        case "ClarifyVariable":
            yield _text(outcome.arguments.message)
            for variable in outcome.arguments.ambiguous_variables:
                for c in variable.candidates:
                    yield _text(f"  {c.entity}.{c.field_name} ({c.data_type}) {c.description}")
        case "Rebuff":
            yield _text(outcome.arguments.message)
            for suggestion in outcome.arguments.suggestions:
                yield _text(f"  Try: {suggestion}")
        case "FilterData" if (given := outcome.arguments.filter) is not None:
            yield _text(f"Filter on {given.entity}.{given.field}", "dim")


def _chart(chart: Visualization) -> Iterator[RenderableType]:
    yield _text(chart.title, "bold")
    found = chart.rows()
    shown = found.rows if chart.table else found.rows[:_MOST_ROWS]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for place, name in enumerate(found.columns):
        numeric = any(isinstance(row[place], int | float) for row in shown)
        table.add_column(_text(name), justify="right" if numeric else "left", overflow="fold")
    for row in shown:
        table.add_row(*(_text(_cell(value)) for value in row))
    yield table
    if len(found.rows) > len(shown):
        more = len(found.rows) - len(shown)
        yield _text(f" … and {more:,} more rows; --out rows.csv saves them all.", "dim")
    for note in chart.notes:
        yield _text(f"Note: {note}")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00") if abs(value) >= 1e8 else f"{value:.10g}"
    return "" if value is None else str(value)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
