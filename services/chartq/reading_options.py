"""The flags that settle how files are read. They mirror an upload's `options`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_TYPES = ("string", "integer", "number", "boolean", "date", "datetime", "time")


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, which receives those that were given as `reading`."""

    @wraps(command)
    def collect(*arguments: Any, **flags: Any) -> Any:
        values = {key: flags.pop(key) for key in _FLAGS}
        reading = {key: value for key, value in values.items() if value not in (None, (), {})}
        return command(*arguments, reading=reading, **flags)

    for key, (flag, settings) in reversed(_FLAGS.items()):
        click.option(flag, key, **settings)(collect)
    return collect


def _types(_context: click.Context, _flag: click.Parameter, pairs: list[str]) -> dict[str, str]:
    types = {}
    for pair in pairs:
        column, _, kind = pair.rpartition("=")
        if not column or kind not in _TYPES:
            raise click.BadParameter(f"write COLUMN=TYPE, with one of {', '.join(_TYPES)}.")
        types[column] = kind
    return types


_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "date_order": (
        "--date-order",
        {"type": click.Choice(["dmy", "mdy", "ymd"]), "help": "How to read 03/04/2025."},
    ),
    "decimal": (
        "--decimal",
        {"type": click.Choice(["point", "comma"]), "help": "The decimal mark of 1,250 or 1.250."},
    ),
    "delimiter": ("--delimiter", {"metavar": "CHAR", "help": "What separates cells, or 'tab'."}),
    "encoding": ("--encoding", {"metavar": "NAME", "help": "The text encoding, such as cp1250."}),
    "header_row": (
        "--header-row",
        {
            "type": click.IntRange(0, 1000),
            "metavar": "N",
            "help": "The row that names the columns; 0 if none does.",
        },
    ),
    "keep_rows": (
        "--keep-rows",
        {"is_flag": True, "default": None, "help": "Keep rows that look like totals or footnotes."},
    ),
    "missing_values": (
        "--missing-value",
        {"multiple": True, "metavar": "TEXT", "help": "A cell that means missing. Repeatable."},
    ),
    "types": (
        "--type",
        {
            "multiple": True,
            "metavar": "COLUMN=TYPE",
            "callback": _types,
            "help": "A column's type, such as code=string. Repeatable.",
        },
    ),
}
