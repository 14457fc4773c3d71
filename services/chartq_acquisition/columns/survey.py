"""Count the kinds of value in each column of text, on all of its rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from chartq_acquisition.columns import dates, numbers
from chartq_acquisition.workbench import Workbench, array, stacked
from chartq_core.sql.trees import column, sql

MISSING_MARKS = (
    *("na", "n/a", "n.a.", "n.a", "n/d", "nd", "<na>", "nan", "nat", "null", "(null)", "nil"),
    *("none", "missing", "unknown", "undefined", "(blank)", "tbd", "\\n", "0000-00-00"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "…", "?", "$-", "$ -", "0000-00-00 00:00:00"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
)
_SAMPLE_ROWS = 2000

# What programs write, told apart with the fewest patterns. Anything else has a null kind.
_PLAIN = r"""
SELECT place, kind, CASE WHEN kind = 'mark' THEN value ELSE '' END AS detail, count(*), min(value)
FROM (SELECT place, value, CASE
    WHEN list_contains($wordy, place) THEN CASE
        WHEN strlen(value) <= 19 AND list_contains($marks, lower(value)) THEN 'mark'
        ELSE 'text' END
    WHEN regexp_full_match(value, '-?(0|[1-9]\d{0,14})') THEN 'integer'
    WHEN regexp_full_match(value, '-?(0|[1-9]\d{0,14})\.\d+') THEN CASE
        WHEN ends_with(value, '.0') THEN 'whole'
        WHEN value LIKE '%.___' AND regexp_full_match(value, '-?[1-9]\d?\d?\.\d+')
            THEN 'point_or_group'
        ELSE 'point' END
    WHEN regexp_full_match(value, $iso) THEN CASE
        WHEN TRY_CAST(value AS TIMESTAMP) IS NULL THEN NULL
        WHEN strlen(value) = 10 THEN 'iso_date'
        WHEN regexp_matches(value, '(Z|[-+]\d\d(:\d\d)?)$') THEN 'iso_zone'
        WHEN regexp_matches(value, '00:00:00(\.0+)?$') THEN 'iso_date'
        ELSE 'iso_clock' END
    WHEN lower(value) IN ('true', 'false') THEN 'boolean'
    WHEN list_contains($marks, lower(value)) THEN 'mark'
    WHEN regexp_full_match(value, '[A-Z]{2,5}') THEN 'initials'
    WHEN strlen(value) > 100 OR NOT regexp_matches(value, '[0-9０-９]') THEN 'text'
    END AS kind FROM ($cells) WHERE value IS NOT NULL)
GROUP BY place, kind, detail"""
_ISO = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[-+]\d\d(?::\d\d)?)?)?"

# The costly patterns see each distinct value once.
_STYLED = """
WITH counted AS (SELECT place, value, count(*) AS n FROM ($cells) GROUP BY place, value),
split AS (SELECT *, $digits AS digits, $affixes AS affixes FROM counted WHERE value IS NOT NULL),
numbered AS (SELECT *, $number AS number FROM split),
parted AS (SELECT *, CASE WHEN number IS NULL THEN $part END AS maybe FROM numbered),
gated AS (SELECT *, CASE WHEN $is_date THEN maybe END AS part FROM parted),
dated AS (SELECT *, $dmy AS dmy, $mdy AS mdy, $ymd AS ymd FROM gated),
kinded AS (SELECT *, CASE
    WHEN list_contains($marks, lower(value)) THEN 'mark'
    WHEN number = 'point' AND regexp_full_match(digits, '[^eE]*[.]0') THEN 'whole'
    WHEN number IS NOT NULL THEN number
    WHEN coalesce(dmy, mdy, ymd) IS NOT NULL AND $clock IS NOT NULL THEN 'date'
    WHEN $time IS NOT NULL THEN 'time'
    ELSE 'text' END AS kind FROM dated)
SELECT place, kind, CASE kind WHEN 'mark' THEN value WHEN 'date' THEN $traits
    WHEN 'text' THEN '' WHEN 'time' THEN '' ELSE $unit END AS detail, sum(n), min(value)
FROM kinded GROUP BY place, kind, detail"""
_ISO_TRAITS = {"iso_date": "", "iso_clock": " clock", "iso_zone": " zone"}


@dataclass(frozen=True)
class Seen:
    kind: str
    detail: str
    """A mark's text, a number's unit, or a date's traits."""
    count: int
    example: str


@dataclass
class Survey:
    seen: list[Seen] = field(default_factory=list)
    styled: bool = False
    """Some values are not as a program would write them."""

    @property
    def kinds(self) -> set[str]:
        return {seen.kind for seen in self.seen} - {"mark"}

    def of(self, kinds: Collection[str]) -> list[Seen]:
        return [seen for seen in self.seen if seen.kind in kinds]

    def count(self, kinds: Collection[str]) -> int:
        return sum(seen.count for seen in self.of(kinds))


def survey(
    bench: Workbench, source: exp.Expr, values: Sequence[exp.Expr], rows: int
) -> list[Survey]:
    """Columns that begin mostly with words are text whatever follows, so they get less work."""
    if rows <= 5 * _SAMPLE_ROWS:
        return _survey(bench, source, values, rows, wordy=())
    head = sql("(SELECT * FROM $source LIMIT $rows)", source=source, rows=_SAMPLE_ROWS)
    with bench.part(0, 0):
        early = _survey(bench, head, values, _SAMPLE_ROWS, wordy=())
    wordy = {
        place
        for place, found in enumerate(early)
        if 2 * found.count({"text", "initials"}) > found.count(found.kinds)
    }
    surveys = _survey(bench, source, values, rows, wordy)
    for place in wordy:
        surveys[place].seen += early[place].of({"initials"})
    return surveys


def _survey(
    bench: Workbench,
    source: exp.Expr,
    values: Sequence[exp.Expr],
    rows: int,
    wordy: Collection[int],
) -> list[Survey]:
    surveys = [Survey() for _ in values]
    for batch in bench.batches(range(len(values)), rows):
        plain = sql(
            _PLAIN,
            cells=stacked(source, [values[place] for place in batch]),
            wordy=array([-1, *(index for index, place in enumerate(batch) if place in wordy)]),
            marks=array(MISSING_MARKS),
            iso=_ISO,
        )
        for index, kind, detail, count, example in _ordered(bench.rows(plain)):
            found = surveys[batch[index]]
            if kind is None:
                found.styled = True
            elif kind in _ISO_TRAITS:
                found.seen.append(Seen("date", f"dmy mdy ymd{_ISO_TRAITS[kind]}", count, example))
            else:
                found.seen.append(Seen(kind, detail, count, example))
        if styled := [place for place in batch if surveys[place].styled]:
            for place in styled:
                surveys[place].seen = surveys[place].of({"initials"})
            cells = stacked(source, [values[place] for place in styled])
            for index, *seen in _ordered(bench.rows(_styled(cells))):
                surveys[styled[index]].seen.append(Seen(*seen))
    return surveys


def _styled(cells: exp.Expr) -> exp.Expr:
    value, affixes, part = column("value"), column("affixes"), column("part")
    return sql(
        _STYLED,
        cells=cells,
        marks=array(MISSING_MARKS),
        digits=numbers.digits(value),
        affixes=numbers.affixes(value),
        number=numbers.kind(column("digits"), affixes),
        unit=numbers.unit(affixes),
        part=dates.date_part(value),
        is_date=dates.is_date(column("maybe")),
        clock=dates.clock(value),
        time=dates.time_alone(value),
        traits=dates.traits(value, part, {order: column(order) for order in dates.ORDERS}),
        **{str(order): dates.day(part, order) for order in dates.ORDERS},
    )


def _ordered(rows: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Messages quote the first example, which must not depend on how threads ran."""
    return sorted(rows, key=lambda row: row[-1])
