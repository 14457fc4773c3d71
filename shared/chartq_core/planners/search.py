"""Find the columns and values that some words are about."""

import math
from collections import Counter, defaultdict
from functools import lru_cache

from chartq_core.data.catalog import Catalog, Column, Table
from chartq_core.data.roles import name_words

Place = tuple[Table, Column]
_LONGEST_VALUE = 5
_FILLERS = {
    "a",
    "and",
    "are",
    "by",
    "for",
    "how",
    "in",
    "i",
    "many",
    "of",
    "per",
    "the",
    "to",
    "what",
}


def columns_about(catalog: Catalog, text: str) -> list[Place]:
    """The best first. A word counts for more the rarer it is, and most in a column's name."""
    places, index = _word_index(catalog)
    scores: Counter[int] = Counter()
    for word in sorted(set(_words(text)) - _FILLERS):
        for place, weight in (found := index.get(word, {})).items():
            scores[place] += round(100 * weight * math.log(1 + len(places) / len(found)))
    return [places[place] for place, _ in scores.most_common()]


def values_in(catalog: Catalog, text: str) -> list[tuple[Table, Column, str]]:
    """The listed values that the text mentions."""
    index, words = _value_index(catalog), name_words(text.lower())
    phrases = (
        tuple(words[start : start + length])
        for length in range(_LONGEST_VALUE, 0, -1)
        for start in range(len(words) - length + 1)
    )
    return [found for phrase in dict.fromkeys(phrases) for found in index.get(phrase, [])]


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in name_words(text)]


@lru_cache(maxsize=32)
def _word_index(catalog: Catalog) -> tuple[list[Place], dict[str, dict[int, float]]]:
    places = [(table, column) for table in catalog.tables for column in table.columns]
    index: dict[str, dict[int, float]] = defaultdict(dict)
    for place, (_, column) in enumerate(places):
        values = " ".join(str(value)[:80] for value in column.values[:50])
        named = 3 + 3 / len(_words(column.name))
        for text, weight in ((values, 0.7), (column.description, 1), (column.name, named)):
            for word in _words(text):
                index[word][place] = weight
    return places, index


@lru_cache(maxsize=32)
def _value_index(catalog: Catalog) -> dict[tuple[str, ...], list[tuple[Table, Column, str]]]:
    index = defaultdict(list)
    for table in catalog.tables:
        for column in table.columns:
            for value in column.values:
                if isinstance(value, str) and 1 < len(value) < 80:
                    index[tuple(name_words(value.lower()))].append((table, column, value))
    return index
