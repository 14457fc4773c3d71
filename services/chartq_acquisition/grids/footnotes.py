"""Tell the notes below a table from its last rows."""

import re
from dataclasses import dataclass

from chartq_acquisition.grids.cells import Look, Row, filled, look

TAIL_ROWS = 40

_LABELLED = re.compile(
    r"(data )?(sources?|notes?|footnotes?|legend|quelle|fuente|fonte|nb|remarks?|total rows"
    r"|注|来源)( \d+)? ?[:：]|(report |last )?(generated|exported|printed|updated|downloaded"
    r"|prepared)(:| (on|by|at|from)\b| \d)|©|copyright "
    r"|\(?\d[\d,]* (rows?|records?)\b|end of (the )?(report|file|data|table|list|export|results?)\b"
    r"|```|-{3}|={3}",
    re.IGNORECASE,
)
_MARKED = re.compile(r"([*†‡]+|#|\(\w\)|\[\w\]) \w.* |[*†‡]+\w.* .* ")


@dataclass(frozen=True)
class TailRow:
    number: int
    cells: Row
    extra: str
    short: bool

    @property
    def texts(self) -> Row:
        return filled([*self.cells, self.extra])


def footnotes(tail: list[TailRow], body: list[Row], looks: list[Look]) -> list[TailRow]:
    """The notes begin at a row that is plainly one, and no row after it may be data."""
    start = len(tail)
    for index in reversed(range(len(tail))):
        row = tail[index]
        if not row.texts:
            continue
        apart = index > 0 and not tail[index - 1].texts
        data = [*body, *(other.cells for other in tail[:index])]
        if _is_note(row, apart, data, looks):
            start = index
        elif (
            (len(row.texts) > 1 and not (row.extra and row.texts[0].count(" ") > 1))
            or len(row.cells) == 1
            or look(row.texts[0]) in ("number", "date")
        ):
            break
    notes = [row for row in tail[start:] if row.texts]
    return notes if notes and notes[0].number else []


def _is_note(row: TailRow, apart: bool, data: list[Row], looks: list[Look]) -> bool:
    text = row.texts[0]
    announced = bool(_LABELLED.match(text) or _MARKED.match(text))
    if len(row.cells) == 1:
        return announced and (apart or looks[0] != "text")
    place = row.cells.index(text) if text in row.cells else 0
    # Only rows with several cells are surely data.
    peers = [other[place] for other in data if len(filled(other)) > 1 and place < len(other)]
    peers = [peer for peer in peers if peer != text]
    if len(row.texts) > 1:
        unlike = apart or row.short or bool(row.extra) or text.endswith(":")
        prose = apart and bool(row.extra) and text.count(" ") > 1
        return (announced and unlike) or prose
    if announced or look(text) != "text":
        return announced
    longest = max((peer.count(" ") for peer in peers), default=0)
    if looks[place] in ("number", "date"):
        return apart or text.count(" ") > longest
    if apart and row.short:
        return len(text) > max(map(len, peers), default=0)
    # A long name whose other cells are empty is data, so length alone is not enough.
    signs = apart + row.short + text.endswith(".")
    return signs > 0 and text.count(" ") > longest + 3 - signs
