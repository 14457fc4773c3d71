"""Build SQL trees. Names and values enter as nodes, so they are never read as SQL."""

import datetime as dt
from collections.abc import Sequence
from functools import cache
from typing import cast

import sqlglot
from sqlglot import exp

Value = str | int | float | bool | dt.date | None
Part = exp.Expr | Value | Sequence[exp.Expr | Value]


def sql(text: str, /, **parts: Part) -> exp.Expr:
    """Fill the `$name` holes in constant SQL.

    A tree goes in as a copy, a Python value as a literal, and a list fills a comma-separated place.

    >>> render(sql("$a IN ($b)", a=column('Size 12"'), b=["it's", 2]))
    '"Size 12\"\"" IN (\\'it\\'\\'s\\', 2)'
    """
    tree = _parsed(text).copy()
    for hole in list(tree.find_all(exp.Placeholder)):
        part = parts[hole.name]
        if isinstance(part, Sequence) and not isinstance(part, str):
            hole.replace([_node(item) for item in part])
            continue
        node = _node(part)
        if isinstance(node, _OPERATORS) and isinstance(hole.parent, _OPERATORS):
            node = exp.Paren(this=node)
        tree = node if hole is tree else tree
        hole.replace(node)
    return tree


def select(text: str, /, **parts: Part) -> exp.Select:
    """`sql`, for a SELECT."""
    return cast(exp.Select, sql(text, **parts))


def name(text: str) -> exp.Identifier:
    """A table's or column's name. This is the one place where names are quoted."""
    return exp.Identifier(this=text, quoted=True)


def column(text: str, of: str | None = None) -> exp.Column:
    return exp.Column(this=name(text), table=name(of) if of else None)


def named(node: exp.Expr, text: str) -> exp.Alias:
    return exp.Alias(this=node, alias=name(text))


def literal(value: Value) -> exp.Expr:
    if isinstance(value, dt.datetime) and value.tzinfo:
        return sql("CAST($text AS TIMESTAMPTZ)", text=value.isoformat(" "))
    if isinstance(value, dt.datetime):
        return sql("CAST($text AS TIMESTAMP)", text=value.isoformat(" "))
    if isinstance(value, dt.date):
        return sql("CAST($text AS DATE)", text=value.isoformat())
    return exp.convert(value)


def table(text: str) -> exp.Table:
    return exp.Table(this=name(text))


def render(tree: exp.Expr, pretty: bool = False) -> str:
    return tree.sql(dialect="duckdb", pretty=pretty)


_OPERATORS = (exp.Binary, exp.Predicate, exp.Not, exp.Neg)


def _node(part: exp.Expr | Value) -> exp.Expr:
    return part.copy() if isinstance(part, exp.Expr) else literal(part)


@cache
def _parsed(text: str) -> exp.Expr:
    return sqlglot.parse_one(text, dialect="duckdb")
