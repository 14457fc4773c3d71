"""Ask for the values that a catalog does not list, and read the answers."""

import json
from collections.abc import Iterator, Sequence

from chartq_core.contracts.calls import Exchange
from chartq_core.planners.builtin.language import traits
from chartq_core.planners.builtin.language.items import Item, Sentence
from chartq_core.planners.builtin.language.lexicon import Held, Lexicon, Name
from chartq_core.planners.tools import ListFieldValues

_MOST_LOOK_UPS = 8


def look_ups(sentence: Sentence, unexplained: list[list[Item]]) -> list[ListFieldValues]:
    """Each unknown stretch may be a value of a column whose list is incomplete."""
    partial = [name for name in sentence.lexicon.columns.values() if _is_partial(name)]
    said = {link.name for item in sentence.items for link in item.columns}
    partial.sort(key=lambda name: (name not in said, traits.column_of(name).role == "text"))
    runs = [[item for item in run if item.unknown] for run in unexplained]
    wanted = [sentence.written(*run)[:200] for run in runs if run][:2]
    asked = [
        ListFieldValues(entity=name.table.name, field=name.written, contains=text)
        for name in partial
        for text in wanted
    ]
    return asked[:_MOST_LOOK_UPS]


def values_found(exchanges: Sequence[Exchange], lexicon: Lexicon) -> Iterator[tuple[Held, bool]]:
    """Each value, and whether the answer that held it was complete."""
    for exchange in exchanges:
        given = exchange.call.arguments
        name = lexicon.columns.get((str(given.get("entity")), str(given.get("field"))))
        if (
            exchange.call.name == ListFieldValues.__name__
            and name
            and exchange.reply.startswith("[")
        ):
            values, end = json.JSONDecoder().raw_decode(exchange.reply)
            yield from (((name, value), end == len(exchange.reply)) for value in values)


def _is_partial(name: Name) -> bool:
    column = traits.column_of(name)
    return column.type == "string" and not column.complete
