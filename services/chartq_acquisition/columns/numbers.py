"""Numbers as people write them: 1,250.50, 1.250,50, ($40.00), 12% and 3 kg."""

from sqlglot import exp

from chartq_core.contracts.packages import DecimalMark
from chartq_core.sql.trees import sql

CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫฿₱₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK"
    r"|PLN|CZK|BRL|MXN|kr|zł|Kč|元|円"
)
UNIT = (
    r"%|‰|°[CF]?|℃|[kmµ]g|[kcmµ]m|m[lL]|ms|min|sec|hrs?|lbs?|oz|ft|km/h|mph|kWh?|[kMGT]B|pcs|m²"
    r"|days?|hours?|years?|units?"
)
# Glued to a number, one letter is as likely part of a label: 5g, 3m, 90s.
_SPACED_UNIT = r"[gtmlLshWV]"
_DIGITS = r"[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?"
_AFFIXES = (
    rf"[-+(]? ?(?:{CURRENCY})? ?[-+(]? ?#\.?\)?(?: ?(?:{CURRENCY}|{UNIT})| {_SPACED_UNIT})? ?[-)]?"
)
_EXPONENT = r"[eE](?:-\d{1,3}|\+?[012]?\d\d?)"
_POINT = (
    rf"(?:\d{{0,30}}|\d{{1,3}}(?:[, ']\d{{2,3}}){{0,8}}[, ']\d{{3}})\.\d+|\d(?:\.\d+)?{_EXPONENT}"
)
_COMMA = rf"(?:\d{{0,30}}|\d{{1,3}}(?:[. ']\d{{3}}){{1,9}}),\d+|\d,\d+{_EXPONENT}"
_COMMA_GROUPS = r"\d{1,3}(?:,\d{2,3}){1,4},\d{3}"
_POINT_GROUPS = r"\d{1,3}(?:\.\d{3}){2,5}"
_EITHER = r"[1-9]\d{0,2}[.,]\d{3}"

KINDS = {
    *("integer", "long", "point", "comma"),
    *("point_or_group", "comma_or_group", "comma_groups", "point_groups"),
}
"""`long` is too long for a double. 1.250 is `point_or_group`, and 1.250.000 `point_groups`."""
CODES = {"padded", "huge"}
"""Digits that a number would not keep: leading zeros, or more than a BIGINT holds."""


def digits(text: exp.Expr) -> exp.Expr:
    """The number itself, without its sign and unit."""
    return sql("regexp_extract($text, $digits)", text=_plain(text), digits=_DIGITS)


def affixes(text: exp.Expr) -> exp.Expr:
    """What surrounds the number, which is replaced by #."""
    return sql("regexp_replace($text, $digits, '#')", text=_plain(text), digits=_DIGITS)


def kind(digits: exp.Expr, affixes: exp.Expr) -> exp.Expr:
    """One of `KINDS` or `CODES`, or null for what is no number."""
    return sql(
        r"""CASE
        WHEN NOT regexp_full_match($affixes, $around)
            OR contains($affixes, '(') <> contains($affixes, ')') THEN NULL
        WHEN regexp_full_match($digits, '0\d+(\.\d+)?') THEN 'padded'
        WHEN $affixes = '+#' AND regexp_full_match($digits, '\d{10,}') THEN 'padded'
        WHEN regexp_full_match($digits, '\d{1,15}|\d{1,3}([ '']\d{3}){1,4}') THEN 'integer'
        WHEN regexp_full_match($digits, '\d+')
            THEN CASE WHEN TRY_CAST($digits AS BIGINT) IS NULL THEN 'huge' ELSE 'long' END
        WHEN regexp_full_match($digits, $either)
            THEN CASE WHEN contains($digits, '.') THEN 'point_or_group' ELSE 'comma_or_group' END
        WHEN regexp_full_match($digits, $comma_groups) THEN 'comma_groups'
        WHEN regexp_full_match($digits, $point_groups) THEN 'point_groups'
        WHEN regexp_full_match($digits, $point) THEN 'point'
        WHEN regexp_full_match($digits, $comma) THEN 'comma' END""",
        digits=digits,
        affixes=affixes,
        around=_AFFIXES,
        either=_EITHER,
        comma_groups=_COMMA_GROUPS,
        point_groups=_POINT_GROUPS,
        point=_POINT,
        comma=_COMMA,
    )


def unit(affixes: exp.Expr) -> exp.Expr:
    """The currency or unit. The plural is dropped, so that `1 day` and `2 days` agree."""
    return sql(r"regexp_replace($a, '[-+()#. ]|\Bs\b', '', 'g')", a=affixes)


def standard(text: exp.Expr, mark: DecimalMark, mixed: bool = False) -> exp.Expr:
    """A number in the spelling that SQL casts. If `mixed`, `mark` settles only cases like 1,250."""
    body = digits(text)
    point = sql("regexp_replace($digits, '[, '']', '', 'g')", digits=body)
    comma = sql("replace(regexp_replace($digits, '[. '']', '', 'g'), ',', '.')", digits=body)
    number = point if mark == "point" else comma
    if mixed:
        number = sql(
            "CASE WHEN regexp_full_match($digits, $either) THEN $settled "
            "WHEN regexp_full_match($digits, $commas) THEN $comma ELSE $point END",
            digits=body,
            either=_EITHER,
            settled=number,
            commas=f"{_COMMA}|{_POINT_GROUPS}",
            comma=comma,
            point=point,
        )
    sign = sql("CASE WHEN regexp_matches($t, '(^|[^eE])[-−–－(]') THEN '-' ELSE '' END", t=text)
    return sql("$sign || $number", sign=sign, number=number)


def _plain(text: exp.Expr) -> exp.Expr:
    return sql(
        "CASE WHEN strlen($t) = length($t) THEN $t ELSE translate($t, $odd, $plain) END",
        t=text,
        odd="−–－’０１２３４５６７８９．，％",
        plain="---'0123456789.,%",
    )
