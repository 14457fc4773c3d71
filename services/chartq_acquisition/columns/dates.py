"""Dates and times as people write them: 31/01/24, 5. Jan 2024, Jan 5th, 2024 3:30 PM."""

from sqlglot import exp

from chartq_acquisition.workbench import array
from chartq_core.contracts.packages import DateOrder
from chartq_core.sql.trees import sql

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

_CLOCK = r"(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)?"
_TIME = rf"(?:,? +(?:at )?|t){_CLOCK} ?(z|utc|gmt|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?$"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:19|20)\d\d"
_SHAPES = "|".join(
    (
        r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?",
        r"\d\d?[-/]\d\d?[-/](?:\d\d|\d{4})",
        r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",
        rf"\d\d?\.?[-/ ]?{_MONTH}\.?,?[-/ ]?(?:\d\d|\d{{4}})",
        rf"{_MONTH}\.?[-/ ]\d\d?(?:, ?|[-/ ])(?:\d\d|\d{{4}})",
        rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
    )
)
_MONTH_SHAPES = rf"{_YEAR}(?:[-/]\d\d|年\d\d?月|[- ]{_MONTH})|(?:\d\d/|{_MONTH}\.?,?[- ]){_YEAR}"
_NOISE = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +|(\d)(?:st|nd|rd|th)(?: of)?\b"
_CERTAIN = ["%Y %m %d", "%Y %m", "%m %Y", "%b %Y", "%Y %b %d", "%Y %b", "%d %b %Y", "%b %d %Y"]
_NUMERIC = {"dmy": "%d %m %Y", "mdy": "%m %d %Y"}


def date_part(text: exp.Expr) -> exp.Expr:
    """The date in lower case, without its time, weekday or ordinal ending."""
    return sql(
        r"regexp_replace(regexp_replace(lower($text), $time, ''), $noise, '\1', 'g')",
        text=text,
        time=_TIME,
        noise=_NOISE,
    )


def is_date(part: exp.Expr) -> exp.Expr:
    return sql("regexp_full_match($part, $shapes)", part=part, shapes=f"{_SHAPES}|{_MONTH_SHAPES}")


def day(part: exp.Expr, order: DateOrder, century_from: int = 50) -> exp.Expr:
    """The date, or null. A two-digit year below `century_from` is in the 2000s."""
    words = sql(
        r"trim(regexp_replace(regexp_replace($part, '([a-z]{3})[a-z]*', ' \1 '), "
        "'[^0-9a-z]+', ' ', 'g'))",
        part=part,
    )
    recent = rf"[0-{century_from // 10 - 1}]\d"
    # Each pattern captures what comes before the year, the year, and what comes after it.
    short = r"^()({})( \d+ \d\d?)$" if order == "ymd" else r"^(\w{{1,3}} \w+ )({})()$"
    words = sql(
        r"regexp_replace(regexp_replace($words, $recent, '\120\2\3'), $any, '\119\2\3')",
        words=words,
        recent=short.format(recent),
        any=short.format(r"\d\d"),
    )
    formats = [f for f in (*_CERTAIN, _NUMERIC.get(order)) if f]
    # strptime would take the 5 of "5 1 24" for a year.
    return sql(
        r"CAST(try_strptime(regexp_extract($words, '.*\d{4}.*'), $formats) AS DATE)",
        words=words,
        formats=array(formats),
    )


def traits(text: exp.Expr, part: exp.Expr, days: dict[DateOrder, exp.Expr]) -> exp.Expr:
    """Words that say how a date is written, among them each order in which it is valid."""
    return sql(
        r"""concat_ws(' ',
        CASE WHEN $dmy IS NOT NULL THEN 'dmy' END,
        CASE WHEN $mdy IS NOT NULL THEN 'mdy' END,
        CASE WHEN $ymd IS NOT NULL THEN 'ymd' END,
        CASE WHEN $dmy <> $mdy THEN 'swappable' END,
        CASE WHEN regexp_full_match($part, '\d\d?\..*') THEN 'dotted' END,
        CASE WHEN regexp_full_match($part, '\d\d-\d\d-\d\d') THEN 'dashed' END,
        CASE WHEN NOT regexp_matches($part, '\d{4}') THEN 'short' END,
        CASE WHEN regexp_full_match($part, $month) THEN 'month' END,
        CASE WHEN TRY_CAST($part[3:4] AS INT) + 1 = TRY_CAST($part[6:] AS INT) THEN 'season' END,
        CASE WHEN $zone <> '' THEN 'zone' WHEN $clock <> TIME '00:00:00' THEN 'clock' END)""",
        part=part,
        month=_MONTH_SHAPES,
        zone=_of_time(text, 3),
        clock=clock(text),
        **{str(order): value for order, value in days.items()},
    )


def clock(text: exp.Expr) -> exp.Expr:
    """The time of day after a date: midnight if there is none, null if it is impossible."""
    digits = sql("coalesce(nullif($digits, ''), '0:00')", digits=_of_time(text, 1))
    return _time(digits, _of_time(text, 2))


def time_alone(text: exp.Expr) -> exp.Expr:
    """A time of day that is the whole text, or null."""
    digits, half = (
        sql("regexp_extract(lower($text), $clock, $n)", text=text, clock=f"^{_CLOCK}$", n=group)
        for group in (1, 2)
    )
    return _time(digits, half)


def moment(text: exp.Expr, date: exp.Expr, zoned: bool) -> exp.Expr:
    local = sql("$date + $clock", date=date, clock=clock(text))
    if not zoned:
        return local
    return sql(
        "CAST(CAST($local AS TEXT) || regexp_extract($zone, '[-+].*') AS TIMESTAMPTZ)",
        local=local,
        zone=_of_time(text, 3),
    )


def _of_time(text: exp.Expr, group: int) -> exp.Expr:
    return sql("regexp_extract(lower($text), $time, $group)", text=text, time=_TIME, group=group)


def _time(digits: exp.Expr, half: exp.Expr) -> exp.Expr:
    return sql(
        "CASE WHEN $half = '' THEN TRY_CAST(nullif($digits, '') AS TIME) "
        "ELSE CAST(try_strptime($digits || $half, $formats) AS TIME) END",
        digits=digits,
        half=half,
        formats=array(["%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%f%p"]),
    )
