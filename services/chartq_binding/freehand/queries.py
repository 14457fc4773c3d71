"""Accept only one SELECT that reads the package's tables, and put the filters under it."""

from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, build_scope
from sqlglot.schema import MappingSchema

from chartq_core.charts.drawing import Drawing
from chartq_core.data.catalog import Catalog
from chartq_core.errors import Invalid, quoted
from chartq_core.sql.trees import name

# sqlglot knows the standard functions. These are the harmless ones of DuckDB's own.
_OTHER_FUNCTIONS = {
    *("age", "date_part", "datepart", "date_sub", "isodow", "isoyear", "weekday", "yearweek"),
    *("century", "decade", "microsecond", "millisecond", "make_date", "make_time", "strftime"),
    *("to_years", "to_months", "to_weeks", "to_days", "to_hours", "to_minutes", "to_seconds"),
    *("mad", "entropy", "geomean", "product", "mean", "sem", "fsum", "favg", "weighted_avg"),
    *(
        "kurtosis_pop",
        "even",
        "gamma",
        "lgamma",
        "isfinite",
        "round_even",
        "trunc",
        "equi_width_bins",
    ),
    *("prefix", "suffix", "ends_with", "strip_accents", "printf", "format", "regexp_full_match"),
    *("list_extract", "list_position", "list_sum", "list_value", "len", "hash", "count_star"),
    *("julian", "list_avg", "list_median", "list_count", "list_unique", "signbit"),
}
_REFUSED = (
    *(exp.Command, exp.DDL, exp.DML, exp.Into, exp.Lock, exp.Describe, exp.Summarize, exp.Show),
    *(exp.Placeholder, exp.Parameter, exp.SessionParameter, exp.ReadCSV, exp.ReadParquet),
    *(exp.Rand, exp.Uuid, exp.TableSample, exp.Repeat, exp.Columns, exp.PositionalColumn),
    *(exp.CurrentSchema, exp.CurrentSchemas, exp.CurrentUser, exp.CurrentDatabase),
    *(exp.CurrentCatalog, exp.CurrentVersion, exp.Dot),
)


@dataclass(frozen=True)
class Qualified:
    """A copy of the query for analysis, in which every column names its source."""

    root: Scope
    names: list[str]
    """The result's columns, as written."""


def read_query(text: str, catalog: Catalog) -> exp.Query:
    try:
        parsed = sqlglot.parse(text, dialect="duckdb")
    except (SqlglotError, RecursionError) as error:
        cause = str(error).split("\n")[0][:300]
        raise _refusal(f"The SQL cannot be parsed: {cause}") from None
    statements = [tree for tree in parsed if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        raise _refusal("The SQL must be exactly one SELECT.")
    stages = {stage.alias.lower() for stage in query.find_all(exp.CTE)}
    for stage in stages:
        if catalog.find(stage) or not stage.isidentifier():
            raise _refusal(f"Give the WITH clause {quoted(stage)} a plain name that no table has.")
    for node in query.walk():
        node.comments = None
        _check(node, catalog, stages)
    return query


def qualified(query: exp.Query, catalog: Catalog) -> Qualified:
    schema: dict[str, object] = {
        table.name.lower(): {column.name.lower(): "UNKNOWN" for column in table.columns}
        for table in catalog.tables
    }
    mapping = MappingSchema(schema, dialect="duckdb", normalize=False)
    try:
        tree = qualify(query.copy(), schema=mapping, dialect="duckdb")
        root = build_scope(tree)
    except (SqlglotError, RecursionError) as error:
        raise _refusal(f"The SQL names something that is not there: {str(error)[:300]}") from None
    assert root and isinstance(tree, exp.Query)
    known = [*(c.name for t in catalog.tables for c in t.columns), *query.named_selects]
    written = {text.lower(): text for text in known}
    return Qualified(root, [written.get(text, text) for text in tree.named_selects])


def filtered(query: exp.Query, on: Drawing) -> exp.Query:
    """The query with each table replaced by its rows that pass the filters."""
    query = query.copy()
    catalog = on.data.catalog
    # Out of its scope, a bare name could reach one of DuckDB's own tables.
    for stage in query.find_all(exp.CTE):
        stage.args["alias"].set("this", name(f"with {stage.alias.lower()}"))
    for node in [t for t in query.find_all(exp.Table) if isinstance(t.this, exp.Identifier)]:
        alias = node.args.get("alias") or exp.TableAlias(this=name(node.name))
        source: exp.Expr = exp.Table(this=name(f"with {node.name.lower()}"))
        if table := catalog.find(node.name):
            on.tables_read.add(table.name)
            source = on.data.source(table.name)
            if any(column.zoned for column in table.columns):
                on.note("Times that carry a zone are in UTC, unless the query converts them.")
        for part in ("pivots", "joins"):
            source.set(part, node.args.get(part))
        source.set("alias", alias)
        node.replace(source)
    return query


def _check(node: exp.Expr, catalog: Catalog, stages: set[str]) -> None:
    if isinstance(node, exp.Values):
        raise Invalid("typed_figure", "VALUES is not allowed: figures must come from the tables.")
    unknown = isinstance(node, exp.Anonymous) and node.name.lower() not in _OTHER_FUNCTIONS
    if unknown or isinstance(node, _REFUSED):
        raise _refusal(f"{quoted(node.sql('duckdb'), 60)} is not allowed here.")
    if not isinstance(node, exp.Table) or isinstance(node.this, exp.GenerateSeries):
        return
    if node.db or not isinstance(node.this, exp.Identifier):
        raise _refusal(f"{quoted(node.sql('duckdb'), 60)} is not one of the package's tables.")
    if node.name.lower() not in stages:
        catalog.table(node.name)


def _refusal(message: str) -> Invalid:
    return Invalid("invalid_sql", message)
