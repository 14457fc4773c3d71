"""Questions that work on a given catalog, with or without a model."""

import importlib.util
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from chartq_core.data.catalog import Catalog, Table
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.items import itemise
from chartq_core.planners.builtin.language.lexicon import Lexicon, Name, lexicon_of
from chartq_core.planners.builtin.language.vocabulary import load_vocabulary

_MOST = 5
_READABLE_GROUPS = 30
_LONGEST_NAME = 60


@lru_cache(maxsize=256)
def suggest(catalog: Catalog) -> tuple[str, ...]:
    """Up to five, of different kinds, about the tables that have most to draw."""
    skills = importlib.util.find_spec("chartq_skills")
    assert skills and skills.origin
    lexicon = lexicon_of(catalog, load_vocabulary((Path(skills.origin).parent,)))
    questions: dict[str, None] = {}
    for table in sorted(catalog.tables, key=_richness, reverse=True)[:3]:
        questions |= dict.fromkeys(_questions(table, lexicon))
        if len(questions) >= _MOST:
            break
    return tuple(questions)[:_MOST] or ("what columns are there?",)


def _richness(table: Table) -> tuple[int, int]:
    roles = {column.role for column in table.columns} & {"measure", "category", "date"}
    return len(roles), table.rows or 0


def _questions(table: Table, lexicon: Lexicon) -> Iterator[str]:
    names = [name for name in lexicon.of(table) if traits.column_of(name).distinct != 0]
    measures = [name for name in names if traits.is_measure(name)]
    measures.sort(
        key=lambda name: (traits.is_discrete(name), not _adds_up(name, lexicon), len(name.words))
    )
    groups = sorted(filter(_is_group, names), key=lambda name: len(name.words) > 2)
    dates = [name for name in names if traits.column_of(name).temporal]
    numbers, groups_, times = (_spoken(each, lexicon) for each in (measures, groups, dates))
    amounts = [f"{_aggregate(name, lexicon)}{words}" for name, words in numbers]
    if table.cube:
        by = [words for _, words in (*groups_, *times)]
        yield from (f"{amount} by {group}" for group in by for amount in amounts[:1])
        yield from (f"{amount} by {group}" for group in by[:1] for amount in amounts[1:])
        return
    own = _spoken([lexicon.tables[table.name]], lexicon)
    plural = own and table.label.endswith("s")
    rows = own[0][1] if plural else "rows" if len(lexicon.tables) == 1 else own and own[0][1]
    if amounts and groups_:
        yield f"{amounts[0]} by {groups_[0][1]}"
    if dates and (amounts or rows):
        yield f"{amounts[0] if amounts else f'number of {rows}'} over time"
    if groups_ and rows:
        yield f"number of {rows} by {groups_[-1][1]}"
    spread = [words for name, words in numbers if not traits.is_discrete(name)]
    if spread:
        yield f"distribution of {spread[0]}"
    if len(spread) > 1:
        yield f"{spread[0]} vs {spread[1]}"
    if rows:
        yield f"how many {rows} are there?"


def _is_group(name: Name) -> bool:
    column = traits.column_of(name)
    few = 1 < (column.distinct or len(column.values) or 2) <= _READABLE_GROUPS
    if name.table.cube:
        return column.name in name.table.cube.dimensions and not column.temporal and few
    return column.role in ("category", "ordered") and few


def _adds_up(name: Name, lexicon: Lexicon) -> bool:
    return traits.usual_aggregate(name, lexicon.vocabulary.lists) == "sum"


def _aggregate(name: Name, lexicon: Lexicon) -> str:
    if name.table.cube or name.words[:1] in (("total",), ("average",)):
        return ""
    return "total " if _adds_up(name, lexicon) else "average "


def _spoken(names: list[Name], lexicon: Lexicon) -> list[tuple[Name, str]]:
    """The first few names that a question can give beyond doubt, each with its words."""
    found = []
    for name in names[:12]:
        label = name.column.label if name.column else name.table.label
        ways = (
            label,
            f"{name.table.label} {label}",
            f'"{name.written}"',
            f'"{name.table.name}.{name.written}"',
        )
        if words := next((way for way in ways if _means(way, name, lexicon)), None):
            found.append((name, words))
        if len(found) == 3:
            break
    return found


def _means(words: str, name: Name, lexicon: Lexicon) -> bool:
    if len(words) > _LONGEST_NAME or not words.isprintable():
        return False
    items = itemise(f"of {words} by", lexicon, ()).items[1:-1]
    if len(items) != 1 or items[0].values or items[0].number is not None:
        return False
    if items[0].cues and not (items[0].cue("unit") and not traits.is_measure(name)):
        return False
    links = items[0].links
    return [link.name for link in links if link.score > links[0].score - 0.03] == [name]
