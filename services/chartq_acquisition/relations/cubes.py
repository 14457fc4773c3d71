"""Check a declared cube against its rows."""

from sqlglot import exp

from chartq_acquisition.tables import Built
from chartq_acquisition.workbench import Workbench, array, parquet
from chartq_core.data.catalog import Cube
from chartq_core.errors import Invalid, quoted
from chartq_core.sql.trees import column, sql


def checked_cube(bench: Workbench, built: Built, cube: Cube, stated: bool) -> Cube:
    """Unless additivity is `stated`, a measure whose marginals miss its grand total loses it."""
    dimensions, measures, additive = (
        tuple(built.table.column(name).name for name in names)
        for names in (cube.dimensions, cube.measures, cube.additive)
    )
    for name in measures:
        found = built.table.column(name)
        if not found.numeric and found.distinct:
            raise Invalid("invalid_cube", f"The measure {quoted(name)} holds text, not numbers.")
    additive = tuple(name for name in additive if built.table.column(name).numeric)
    if additive and not stated:
        refuted = _refuted(bench, built, dimensions, additive)
        additive = tuple(name for name in additive if name not in refuted)
        built.notes += [
            f"The measure {quoted(name)} is never summed, because its values by "
            f"{quoted(dimension)} do not add up to its grand total."
            for name, dimension in refuted.items()
        ]
    return Cube(dimensions=dimensions, measures=measures, additive=additive)


def _refuted(
    bench: Workbench, built: Built, dimensions: tuple[str, ...], measures: tuple[str, ...]
) -> dict[str, str]:
    """Each measure that is not additive, with a dimension that shows it."""
    present = [sql("$d IS NOT NULL", d=column(name)) for name in dimensions]
    query = sql(
        "SELECT coalesce(list_position($present, true), 0) AS place, count(*), $sums FROM $table "
        "WHERE list_sum($flags) <= 1 GROUP BY place",
        present=array(present),
        flags=array([exp.cast(test, "INT") for test in present]),
        sums=array([sql("CAST(sum($m) AS DOUBLE)", m=column(name)) for name in measures]),
        table=parquet(built.path),
    )
    marginals = {place: (rows, sums) for place, rows, sums in bench.rows(query)}
    grand_rows, totals = marginals.pop(0, (0, []))
    refuted: dict[str, str] = {}
    for place, (rows, sums) in sorted(marginals.items()) if grand_rows == 1 else ():
        for name, total, found in zip(measures, totals, sums, strict=True):
            # Amounts may each have been rounded to two decimals; counts are exact.
            slack = 0.005 * (rows + 1) if built.table.column(name).type == "number" else 0
            if (
                None not in (total, found)
                and abs(total - found) > min(slack, abs(total) / 1e3) + abs(total) / 1e12
            ):
                refuted.setdefault(name, dimensions[place - 1])
    return refuted
