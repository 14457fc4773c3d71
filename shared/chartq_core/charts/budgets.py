"""Keeps a reply under a megabyte, though every row in it repeats its columns' names."""

from collections.abc import Sequence

from chartq_core.charts.dimensions import Dimension
from chartq_core.charts.outputs import field_name
from chartq_core.data.fields import Field

MAX_REPLY_BYTES = 990_000
MAX_DATA_BYTES = 900_000

_AIM = 700_000
_NUMBER = 20
_NAME = 12
_PUNCTUATION = 3
_UNKNOWN_LABEL = 30


def affordable_rows(groups: Sequence[Dimension], fields: Sequence[Field], figures: int = 0) -> int:
    """How many rows fit, each with these labels, these fields and some plainly named figures."""
    size = figures * (_NAME + _NUMBER)
    for group in groups:
        size += _bytes(group.output.name) + _longest(group.labels or group.field.column.values)
    for field in fields:
        value = _NUMBER if field.column.numeric else _longest(field.column.values)
        size += _bytes(field_name(field.column.name, ())) + value
    return _AIM // max(size, 1)


def _longest(labels: Sequence[object]) -> int:
    return max(map(_bytes, labels), default=_UNKNOWN_LABEL)


def _bytes(text: object) -> int:
    return len(str(text).encode()) + _PUNCTUATION
