"""What reading one column of text starts from, and what it comes to."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sqlglot import exp

from chartq_acquisition.columns.survey import Survey
from chartq_acquisition.drafts import Declared, Origin
from chartq_core.contracts.packages import DateOrder, DecimalMark, ReadOptions
from chartq_core.data.roles import name_words


@dataclass(frozen=True)
class Written:
    """A column of text."""

    name: str
    text: exp.Expr
    """Null where a mark such as n/a stands for a missing value."""
    survey: Survey
    declared: Declared

    @property
    def words(self) -> list[str]:
        return name_words(self.name)


@dataclass(frozen=True)
class Habits:
    """How the rest of the table is written, for a column that does not settle that itself."""

    options: ReadOptions
    origin: Origin
    decimals: set[DecimalMark]
    date_order: DateOrder | None
    any_row: Callable[[exp.Expr], bool]
    """Whether some row meets a condition, for the rare question that the survey leaves open."""


@dataclass
class Reading:
    value: exp.Expr
    notes: list[str] = field(default_factory=list)


class Unfit(Exception):
    """The column is not of the type tried. The message says why, after the column's name."""
