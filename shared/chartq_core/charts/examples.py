"""A template's `examples.yaml`: its tests and its pictures, all on the demo package."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict


class Example(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str
    arguments: dict[str, Any]
    expected: str
    """Python whose last line gives the result's rows as a pandas object, computed from the tables.

    Each table is a DataFrame under its own name. `pd` and `np` are there; import anything else.
    """
    columns: list[str] | None = None
    """The result's columns that `expected` gives, in its order. By default, all of them."""
    ordered: bool = False
    """Whether the rows must also come in the expected order."""
    marks: dict[str, int | Literal["rows"]] = {}
    """How many of each kind of Vega mark the picture has."""


def read_examples(folder: Path) -> list[Example]:
    listed = yaml.safe_load((folder / "examples.yaml").read_bytes())
    return [Example.model_validate(entry) for entry in listed]
