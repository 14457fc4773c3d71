"""Questions that work on a given catalog."""

from functools import lru_cache

from chartq_core.data.catalog import Catalog


@lru_cache(maxsize=256)
def suggest(catalog: Catalog) -> tuple[str, ...]:
    table = max(catalog.tables, key=lambda table: table.rows or 0)
    categories = [c for c in table.columns if c.role == "category" and (c.distinct or 0) <= 30]
    measures = [c for c in table.columns if c.role == "measure"]
    questions = [f"number of {table.label} by {c.label}" for c in categories[:2]]
    questions += [f"distribution of {m.label}" for m in measures[:1]]
    return (*questions, f"list the {table.label}")
