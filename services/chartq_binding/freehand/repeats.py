"""Refuse a sum or mean of rows that a join has repeated."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope

from chartq_binding.freehand.queries import Qualified
from chartq_core.data.catalog import Catalog
from chartq_core.data.relations import Hop, hops
from chartq_core.errors import Invalid, quoted

_Links = list[tuple[str, str, Hop]]


def require_counted_once(query: Qualified, catalog: Catalog) -> None:
    for scope in query.root.traverse():
        links = _links(scope, catalog)
        for total in find_all_in_scope(scope.expression, exp.Sum, exp.Avg) if links else ():
            used = {column.table for column in _measured(total.this)}
            # The product of an item's quantity and its product's price is one value for each item.
            repeats = [_repeating(alias, links) for alias in used]
            if repeats and all(repeats) and (hop := repeats[0]):
                raise Invalid(
                    "double_counting",
                    f"{quoted(total.sql('duckdb'))} counts a row of {hop.source} once for each "
                    f"of its rows in {hop.target}. First select, in a WITH clause, exactly the "
                    "rows that should each count once.",
                )


def _measured(node: exp.Expr) -> list[exp.Column]:
    """The columns whose values are added up, as opposed to those that only pick the rows."""
    pruned = node.walk(prune=lambda part: isinstance(part, exp.Predicate | exp.Distinct))
    return [part for part in pruned if isinstance(part, exp.Column)]


def _links(scope: Scope, catalog: Catalog) -> _Links:
    """Each way in which the scope joins two tables along a key, by their aliases."""
    tables = {
        alias: table.name
        for alias, (_, source) in scope.selected_sources.items()
        if isinstance(source, exp.Table) and (table := catalog.find(source.name))
    }
    equal = {
        frozenset((side.table, side.name) for side in (test.left, test.right))
        for test in find_all_in_scope(scope.expression, exp.EQ)
        if isinstance(test.left, exp.Column) and isinstance(test.right, exp.Column)
    }
    return [
        (near, far, hop)
        for near, table in tables.items()
        for hop in hops(catalog, table)
        for far, other in tables.items()
        if other == hop.target
        and frozenset({(near, hop.source_fields[0].lower()), (far, hop.target_fields[0].lower())})
        in equal
    ]


def _repeating(alias: str, links: _Links, passed: frozenset[str] = frozenset()) -> Hop | None:
    """A hop, reached from this table, that gives one row several matches."""
    for near, far, hop in links:
        if near == alias and far not in passed:
            found = hop if hop.to_many else _repeating(far, links, passed | {alias})
            if found:
                return found
    return None
