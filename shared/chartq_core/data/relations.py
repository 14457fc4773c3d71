"""The ways from one table to another along foreign keys."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from chartq_core.data.catalog import Catalog, ForeignKey

_LONGEST = 8
_KEPT = 6


@dataclass(frozen=True)
class Hop:
    """One foreign key, followed up (from the table that holds it) or down."""

    holder: str
    key: ForeignKey
    up: bool

    @property
    def source(self) -> str:
        return self.holder if self.up else self.key.target

    @property
    def target(self) -> str:
        return self.key.target if self.up else self.holder

    @property
    def source_fields(self) -> tuple[str, ...]:
        return self.key.fields if self.up else self.key.target_fields

    @property
    def target_fields(self) -> tuple[str, ...]:
        return self.key.target_fields if self.up else self.key.fields

    @property
    def to_many(self) -> bool:
        return not (self.up and self.key.unique)

    @property
    def key_name(self) -> str:
        return "+".join(self.key.fields)

    @property
    def name(self) -> str:
        """How a field reference names this hop beyond doubt."""
        return self.key_name if self.up else f"{self.holder}({self.key_name})"

    def reverse(self) -> "Hop":
        return Hop(self.holder, self.key, not self.up)


Path = tuple[Hop, ...]


@lru_cache(maxsize=1024)
def hops(catalog: Catalog, table: str) -> tuple[Hop, ...]:
    """Every hop that leaves a table. None leads into a cube, whose rows are not things."""
    ups = [Hop(table, key, up=True) for key in catalog.table(table).foreign_keys]
    downs = [
        Hop(holder.name, key, up=False)
        for holder in catalog.tables
        for key in holder.foreign_keys
        if key.target == table
    ]
    return tuple(hop for hop in ups + downs if not catalog.table(hop.target).cube)


@lru_cache(maxsize=1024)
def routes(catalog: Catalog, table: str) -> dict[str, list[Path]]:
    """The candidate paths to each related table. More than one means the caller must choose.

    Paths that go only up, or only down, all count. Paths that turn (through a bridge table or a
    shared parent) count only where there is no straight one, and then only the shortest.
    """
    found = _walk(catalog, table, lambda hop: hop.up, shortest=False)
    for target, paths in _walk(catalog, table, lambda hop: not hop.up, shortest=False).items():
        found.setdefault(target, []).extend(paths)
    return _walk(catalog, table, lambda _: True, shortest=True) | found


def between(start: Path, end: Path) -> Path:
    """The way from the end of one path to the end of another that begins at the same table."""
    shared = 0
    while shared < min(len(start), len(end)) and start[shared] == end[shared]:
        shared += 1
    return (*(hop.reverse() for hop in reversed(start[shared:])), *end[shared:])


def fans_out(path: Path) -> bool:
    return any(hop.to_many for hop in path)


def _walk(
    catalog: Catalog, start: str, allowed: Callable[[Hop], bool], shortest: bool
) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    frontier: list[Path] = [()]
    for _ in range(_LONGEST):
        longer = []
        for path in frontier:
            visited = {start, *(hop.target for hop in path)}
            for hop in filter(allowed, hops(catalog, path[-1].target if path else start)):
                known = found.get(hop.target, [])
                beaten = shortest and known and len(known[0]) <= len(path)
                if hop.target not in visited and len(known) < _KEPT and not beaten:
                    found[hop.target] = [*known, (*path, hop)]
                    longer.append((*path, hop))
        frontier = longer
    return found
