"""Follow each drawn figure back through the query, to see that no one typed it in."""

from enum import IntEnum

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from chartq_binding.freehand.queries import Qualified
from chartq_binding.freehand.subset import Spec
from chartq_core.contracts.outcomes import Rows
from chartq_core.errors import Invalid, quoted


class _Origin(IntEnum):
    NEUTRAL = 0
    """Null, 0, 1 or a generated series: the stuff of defaults, indicators and grids."""
    CONSTANT = 1
    """Any other literal. It may scale or label data, but not stand in for it."""
    DATA = 2


_CHOICES = (exp.Case, exp.If, exp.Coalesce)
_POSITIONAL = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.PercentRank, exp.CumeDist, exp.Ntile)


def require_computed(query: Qualified, spec: Spec, found: Rows) -> None:
    origins = []
    for name, channel in spec.channels():
        if channel.field is None or name == "order":
            continue
        place = found.columns.index(channel.field)
        origins.append(origin := _Tracer().output(query.root, place))
        values = [row[place] for row in found.rows]
        numeric = channel.type == "quantitative" or any(isinstance(v, int | float) for v in values)
        written = name == "text" and any(c.isdigit() for value in values for c in str(value))
        if origin is _Origin.CONSTANT and (numeric or written):
            raise _typed(f"The figures of {quoted(channel.field)} are written in the SQL.")
    if _Origin.DATA not in origins:
        raise _typed("Nothing that is drawn is computed from the tables.")


def _typed(cause: str) -> Invalid:
    return Invalid("typed_figure", f"{cause} Compute every figure from the tables' columns.")


class _Tracer:
    def __init__(self) -> None:
        self._seen: dict[tuple[int, int], _Origin] = {}

    def output(self, scope: Scope, place: int) -> _Origin:
        key = (id(scope), place)
        if key not in self._seen:
            self._seen[key] = _Origin.NEUTRAL  # A recursive query comes back to itself.
            self._seen[key] = self._output(scope, place)
        return self._seen[key]

    def _output(self, scope: Scope, place: int) -> _Origin:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            return _either([self.output(branch, place) for branch in scope.set_operation_scopes])
        if isinstance(query, exp.Select) and place < len(query.selects):
            return self._value(query.selects[place], scope)
        inner = [*scope.derived_table_scopes, *scope.subquery_scopes]
        if isinstance(query, exp.Subquery | exp.Lateral) and inner:
            return self.output(inner[0], place)
        return self._value(query, scope.parent or scope)

    def _value(self, node: exp.Expr, scope: Scope) -> _Origin:
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Literal):
            neutral = node.is_number and float(node.name) in (0, 1)
            return _Origin.NEUTRAL if neutral else _Origin.CONSTANT
        if isinstance(node, exp.Select | exp.SetOperation):
            inner = next((s for s in scope.subquery_scopes if s.expression is node), None)
            return self.output(inner, 0) if inner else _Origin.CONSTANT
        if isinstance(node, exp.GenerateSeries):
            return _Origin.NEUTRAL
        if isinstance(node, (exp.Count, *_POSITIONAL)):
            return _Origin.DATA if _reads_tables(scope) else _Origin.NEUTRAL
        if isinstance(node, exp.Window | exp.Filter | exp.Bracket | exp.Alias):
            return self._value(node.this, scope)
        if isinstance(node, _CHOICES):
            return self._choice(node, scope)
        if isinstance(node, exp.Array):
            return _either([self._value(item, scope) for item in node.expressions])
        if isinstance(node, exp.Mul) and any(_is_zero(part) for part in node.iter_expressions()):
            return _Origin.NEUTRAL
        parts = [self._value(part, scope) for part in node.iter_expressions()]
        origin = max(parts, default=_Origin.NEUTRAL)
        if isinstance(node, exp.Sum) and origin is _Origin.NEUTRAL and _reads_tables(scope):
            return _Origin.DATA
        return origin

    def _choice(self, node: exp.Expr, scope: Scope) -> _Origin:
        """What a CASE gives is one of its results, whatever its conditions look at."""
        if isinstance(node, exp.Coalesce):
            results, tests = [node.this, *node.expressions], []
        else:
            cases = node.args["ifs"] if isinstance(node, exp.Case) else [node]
            results = [*(case.args["true"] for case in cases), node.args.get("default")]
            results.append(node.args.get("false"))
            tests = [node.this, *(case.this for case in cases)]
        # A percentage is often the mean of 100 or 0.
        results = [r for r in results if r and not (r.is_number and abs(float(r.to_py())) == 100)]
        origin = _either([self._value(result, scope) for result in results])
        decided = any(test and self._value(test, scope) is _Origin.DATA for test in tests)
        return _Origin.DATA if origin is _Origin.NEUTRAL and decided else origin

    def _column(self, node: exp.Column, scope: Scope) -> _Origin:
        holder: Scope | None = scope
        while holder and node.table not in holder.sources:
            holder = holder.parent
        if holder is None:
            return _Origin.DATA if _reads_tables(scope) else _Origin.NEUTRAL
        source = holder.sources[node.table]
        if not isinstance(source, Scope):
            return _Origin.DATA if _is_table(source) else _Origin.NEUTRAL
        query = source.expression
        names = source.outer_columns or (
            query.named_selects if isinstance(query, exp.Query) else []
        )
        return self.output(source, names.index(node.name) if node.name in names else 0)


def _either(origins: list[_Origin]) -> _Origin:
    """One typed alternative is enough to draw a typed figure."""
    return (
        _Origin.CONSTANT if _Origin.CONSTANT in origins else max(origins, default=_Origin.NEUTRAL)
    )


def _is_zero(node: exp.Expr) -> bool:
    return node.is_number and not node.to_py()


def _is_table(source: exp.Expr) -> bool:
    return isinstance(source.this, exp.Identifier)


def _reads_tables(scope: Scope, depth: int = 0) -> bool:
    sources = [source for _, source in scope.selected_sources.values()]
    return depth < 20 and any(
        _reads_tables(source, depth + 1) if isinstance(source, Scope) else _is_table(source)
        for source in (*sources, *scope.set_operation_scopes)
    )
