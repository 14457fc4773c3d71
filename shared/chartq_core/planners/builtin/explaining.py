"""Answer questions about the data's shape, and about chartq itself."""

from collections.abc import Sequence

from chartq_core.contracts.filters import Filter
from chartq_core.data.catalog import Table
from chartq_core.data.rules import make_rule
from chartq_core.errors import listing, quoted
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.items import Sentence
from chartq_core.planners.builtin.language.lexicon import Name
from chartq_core.planners.builtin.language.linking import FULL
from chartq_core.planners.tools import FigureRequest, FreeTextExplain

_MOST_TABLES = 10
_HELP = (
    "Ask for a count, total or average by any column, a trend over time, a distribution, or how "
    'two numbers relate. Add conditions in words, and change the last chart with "now by month" '
    'or "make it a pie". Ask "what columns are there" to see the data.'
)


def explanation(sentence: Sentence, active: Sequence[Filter]) -> FreeTextExplain | None:
    """None if the question is not of this kind."""
    topic, lexicon = sentence.has("about"), sentence.lexicon
    linked = [item for item in sentence.items if item.links and not item.cue("about")]
    linked = [item for item in linked if item.links[0].score >= FULL or not item.plain]
    tables = [k.name.table for i in linked if i.is_table for k in i.tables[:1]]
    columns = [item.columns[0].name for item in linked if not item.is_table]
    charting = any(item.cue("template", "group", "compare") for item in sentence.items)
    words = [item.word for item in sentence.items if not item.stop]
    asks_meaning = words[:2] in (["what", "do"], ["what", "does"]) and words[-1] == "mean"
    if topic in ("columns", "tables") and not (columns or charting):
        shown = tables or list(lexicon.catalog.tables)
        return _of_tables(shown, with_columns=topic == "columns" or len(shown) == 1)
    if (topic in ("column", "values") or asks_meaning) and len(linked) == 1 and not charting:
        return _of_column(columns[0]) if columns else _of_tables(tables[:1], with_columns=True)
    if topic == "filters":
        said = [make_rule(lexicon.catalog, given, "UTC").describe() for given in active]
        text = f"The active filters are: {'; '.join(said)}." if said else "No filter is active."
        return FreeTextExplain(text=_literal(text))
    unknown = any(item.unknown or item.values for item in sentence.items)
    if topic == "help" and not (linked or unknown):
        return FreeTextExplain(text=_HELP)
    return None


def _of_tables(tables: list[Table], with_columns: bool) -> FreeTextExplain:
    figures: list[FigureRequest] = []
    lines = []
    for table in tables[:_MOST_TABLES]:
        counted = not table.cube and table.rows is not None
        if counted:
            figures.append(FigureRequest(label="rows", table=table.name))
        rows = f"{{{len(figures)}}} rows and " if counted else ""
        figures.append(FigureRequest(label="columns", table=table.name, aggregate="columns"))
        room = 600 if len(tables) > 1 else 6000
        names = f": {_some([column.name for column in table.columns], room)}"
        line = f"{_literal(quoted(table.name))} has {rows}{{{len(figures)}}} columns"
        lines.append(f"{line}{names if with_columns else ''}.")
    if others := tables[_MOST_TABLES:]:
        lines.append(f"The other tables are {_some([table.name for table in others], 1000)}.")
    return FreeTextExplain(text="\n".join(lines), figures=figures)


def _of_column(name: Name) -> FreeTextExplain:
    column, table = traits.column_of(name), name.table
    text = f"{quoted(column.name)} is a column of {quoted(table.name)}, of type {column.type}."
    text = _literal(f"{text} {column.description[:500]}".strip())
    if table.cube:
        return FreeTextExplain(text=text)
    if column.role in ("measure", "date") and column.minimum is not None:
        ends = [
            FigureRequest(label=end, table=table.name, value=column.name, aggregate=end)
            for end in ("min", "max")
        ]
        return FreeTextExplain(text=f"{text} It runs from {{1}} to {{2}}.", figures=ends)
    if column.distinct is None:
        return FreeTextExplain(text=text)
    count = FigureRequest(label="values", table=table.name, value=column.name, aggregate="distinct")
    # A value with digits in it could be taken for a figure that nobody computed.
    wordy = [str(v) for v in column.values if not any(c.isdigit() for c in str(v))]
    lead = ":" if column.complete and len(wordy) == len(column.values) else ", such as"
    values = f"{lead} {_some(wordy, 600)}" if wordy else ""
    return FreeTextExplain(text=f"{text} It has {{1}} distinct values{values}.", figures=[count])


def _some(names: list[str], room: int) -> str:
    shown: list[str] = []
    for name in names:
        if (room := room - min(len(name), 80) - 4) < 0:
            return _literal(f"{listing(shown, len(shown))} and more")
        shown.append(name)
    return _literal(listing(shown, len(shown)))


def _literal(text: str) -> str:
    """Braces mark where figures go."""
    return text.replace("{", "(").replace("}", ")")
