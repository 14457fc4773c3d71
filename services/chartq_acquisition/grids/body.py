"""Keep the rows of a grid that are data."""

from collections.abc import Sequence

from sqlglot import exp

from chartq_acquisition.drafts import Draft, Origin, cell, column_names, counted, option
from chartq_acquisition.grids.cells import column_looks, filled, shown
from chartq_acquisition.grids.footnotes import TAIL_ROWS, TailRow, footnotes
from chartq_acquisition.grids.header import Header
from chartq_acquisition.grids.second_table import refuse_second_table
from chartq_acquisition.grids.staging import Staged
from chartq_acquisition.grids.totals import totals
from chartq_acquisition.workbench import Workbench, array
from chartq_core.contracts.packages import ReadOptions
from chartq_core.errors import Invalid
from chartq_core.sql.trees import sql

_COMPARED_NAMES = 8


def grid_draft(
    bench: Workbench, header: Header, staged: Staged, options: ReadOptions, origin: Origin
) -> Draft:
    width, notes = len(header.names), list(header.notes)
    cells = [cell(place) for place in range(width)]
    keep = f"To keep such rows, use {option('keepRows', 'true')}."
    tail = [] if options.keep_rows else _tail(bench, staged, cells)
    looks = column_looks(header.body, width)
    end = staged.rows
    if footer := footnotes(tail, header.body, looks):
        end = footer[0].number
        first = shown([*footer[0].cells, footer[0].extra])
        notes.append(
            f"Skipped {counted(len(footer), 'row')} below the table, starting {first}. {keep}"
        )
    table = sql("(SELECT * FROM $s WHERE file_row_number < $end)", s=staged.source, end=end)

    repeated, comment = _repeats_header(header.names), _is_comment(cells, options)
    unnamed = [place for place, text in enumerate(header.names) if not text]
    tests = [
        sql("blank"),
        repeated,
        comment,
        sql("short AND NOT blank AND NOT $comment", comment=comment),
        sql("changed AND NOT blank"),
        sql("extra IS NOT NULL"),
        *(sql("$cell IS NOT NULL", cell=cells[place]) for place in unnamed),
    ]
    counts = array([sql("count(*) FILTER (WHERE $test)", test=test) for test in tests])
    ((found,),) = bench.rows(sql("SELECT $counts FROM $table", counts=counts, table=table))
    blanks, repeats, comments, shorts, changes, extras, *used = found
    if blanks and not options.keep_rows:
        refuse_second_table(bench, table, cells, header)
    if extras:
        raise _too_many_cells(bench, table, cells)
    unused = {place for place, count in zip(unnamed, used, strict=True) if not count}
    for count, note in (
        (blanks, "Skipped {} without any value."),
        (repeats, "Skipped {} repeating the header."),
        (comments, "Skipped {} of comment, starting with #."),
        (0 if width - 1 in unused else shorts, "In {}, the last cells are absent, and so missing."),
        (changes, "In {}, stray spaces were removed or characters put in their usual form."),
    ):
        if count:
            notes.append(note.format(counted(count, "row")))

    skips = [test for test, count in zip(tests[:3], found, strict=False) if count]
    table = _without(table, skips)
    rows = end - blanks - repeats - comments
    if not options.keep_rows:
        data_tail = [row for row in tail if row.number < end]
        sums = totals(bench, table, header, looks, data_tail, options.decimal)
        if sums.rows:
            table = _without(table, [sql("file_row_number IN ($rows)", rows=sums.rows)])
            rows -= len(sums.rows)
            count = counted(len(sums.rows), "row")
            notes.append(f"Skipped {count} of totals, such as {sums.example}. {keep}")
        if sums.doubt:
            notes.append(f"The row {sums.doubt} is not the sum of others, so it is kept as data.")
    places = [place for place in range(width) if place not in unused]
    names = column_names([header.names[place] for place in places], notes)
    values: list[exp.Expr] = [cells[place] for place in places]
    return Draft(names, table, values, rows, staged.row_bytes, origin=origin, notes=notes)


def _tail(bench: Workbench, staged: Staged, cells: Sequence[exp.Expr]) -> list[TailRow]:
    query = sql(
        "SELECT file_row_number, $cells, extra, short FROM $source WHERE file_row_number "
        "BETWEEN $last - $count AND $last ORDER BY 1",
        cells=array(cells),
        source=staged.source,
        count=TAIL_ROWS,
        last=bench.rows(
            sql("SELECT coalesce(max(file_row_number), 0) FROM $s WHERE NOT blank", s=staged.source)
        )[0][0],
    )
    return [
        TailRow(number, [text or "" for text in texts], extra or "", short)
        for number, texts, extra, short in bench.rows(query)
    ]


def _repeats_header(names: list[str]) -> exp.Expr:
    """Files joined end to end repeat their header."""
    if len(filled(names)) < 2:
        return exp.false()
    pairs = [(place, text) for place, text in enumerate(names) if text][:_COMPARED_NAMES]
    same = exp.and_(*(sql("$cell = $name", cell=cell(place), name=text) for place, text in pairs))
    return sql("coalesce($same, false)", same=same)


def _is_comment(cells: Sequence[exp.Expr], options: ReadOptions) -> exp.Expr:
    if options.keep_rows or len(cells) < 2:
        return exp.false()
    return sql("coalesce(short AND starts_with($first, '# '), false)", first=cells[0])


def _without(table: exp.Expr, tests: Sequence[exp.Expr]) -> exp.Expr:
    if not tests:
        return table
    return sql("(SELECT * FROM $table WHERE NOT ($any))", table=table, any=exp.or_(*tests))


def _too_many_cells(bench: Workbench, table: exp.Expr, cells: Sequence[exp.Expr]) -> Invalid:
    query = "SELECT $cells FROM $table WHERE extra IS NOT NULL LIMIT 1"
    ((row,),) = bench.rows(sql(query, cells=array([*cells, sql("extra")]), table=table))
    return Invalid(
        "ragged_row",
        f"The row {shown(row)} has more cells than the header's {len(cells):,}. Put quotes around "
        "values that hold the separator. If the header or the separator was mistaken, use "
        f"{option('headerRow', '2')} or {option('delimiter', 'tab')} with the right value.",
    )
