"""SQLite databases. Only base tables are read: a view or a virtual table runs code."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import partial

from chartq_acquisition.drafts import Draft, Entry, Found, cell, column_names
from chartq_acquisition.grids.staging import LONGEST_ROW, stage_rows
from chartq_acquisition.workbench import Workbench
from chartq_core.contracts.packages import ReadOptions
from chartq_core.data.descriptor import Reference, Resource, SchemaKey, TableSchema
from chartq_core.errors import listing, quoted
from chartq_core.sql.trees import column, name, render, sql


def sqlite_tables(bench: Workbench, entry: Entry, notes: list[str]) -> list[Found]:
    with closing(_connect(entry)) as database:
        listed = database.execute(
            "SELECT name, l.type FROM pragma_table_list AS l JOIN sqlite_schema AS s USING (name) "
            "WHERE substr(name, 1, 7) <> 'sqlite_' AND l.type <> 'shadow' "
            "AND s.type IN ('table', 'view') ORDER BY s.rowid"
        ).fetchall()
        tables = [table for table, kind in listed if kind == "table"]
        bench.limit_tables(len(tables))
        if skipped := [table for table, kind in listed if kind != "table"]:
            notes.append(f"{quoted(entry.name)}: skipped the views {listing(skipped)}.")
        return [
            Found(table, entry.name, partial(_draft, bench, entry, table), _keys(database, table))
            for table in tables
            if table
        ]


def _connect(entry: Entry) -> sqlite3.Connection:
    journal = entry.path.with_name(entry.path.name + "-wal").exists()
    database = sqlite3.connect(
        f"{entry.path.as_uri()}?mode=ro&immutable={int(not journal)}", uri=True
    )
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_ROW)
    database.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
    return database


def _keys(database: sqlite3.Connection, table: str) -> Resource:
    def primary(of: str) -> tuple[str, ...]:
        query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        return tuple(field for (field,) in database.execute(query, [of]))

    pairs = defaultdict(list)
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for key, target, own, other in database.execute(query, [table]):
        pairs[key, target].append((own, other))
    keys = tuple(
        SchemaKey(
            fields=tuple(own for own, _ in fields),
            reference=Reference(
                resource=target, fields=tuple(f for _, f in fields if f) or primary(target)
            ),
        )
        for (_, target), fields in pairs.items()
    )
    schema = TableSchema(primary_key=primary(table), foreign_keys=keys)
    return Resource(name=table or "table", table_schema=schema)


def _draft(bench: Workbench, entry: Entry, table: str, _options: ReadOptions) -> Draft:
    """Any SQLite column can hold any value, so types are decided as for text."""
    with closing(_connect(entry)) as database:
        query = "SELECT name FROM pragma_table_xinfo(?)"
        written = [field for (field,) in database.execute(query, [table])]
        bench.limit_columns(len(written))
        value = "CASE WHEN typeof($v) = 'blob' THEN hex($v) ELSE $v END"
        values = ", ".join(render(sql(value, v=column(field))) for field in written)
        rows = database.execute(f"SELECT {values} FROM {render(name(table))} NOT INDEXED")
        staged = stage_rows(bench, rows, len(written))
    notes: list[str] = []
    if bench.rows(sql("SELECT 1 FROM $source WHERE changed LIMIT 1", source=staged.source)):
        notes.append("Stray spaces were removed, or characters put in their usual form.")
    names = column_names(written, notes)
    cells = [cell(place) for place in range(len(names))]
    return Draft(names, staged.source, [*cells], staged.rows, staged.row_bytes, notes=notes)
