"""DuckDB databases. Only stored values are read: a view or a generated column runs code."""

from functools import partial

from sqlglot import exp

from chartq_acquisition.columns.typed import typed_draft
from chartq_acquisition.drafts import Draft, Entry, Found
from chartq_acquisition.workbench import Workbench
from chartq_core.contracts.packages import ReadOptions
from chartq_core.data.descriptor import Reference, Resource, SchemaField, SchemaKey, TableSchema
from chartq_core.errors import listing, quoted
from chartq_core.sql.trees import column, literal, name, render, sql

_TABLES = """SELECT table_oid, schema_name, table_name, comment, estimated_size
    FROM duckdb_tables() WHERE database_name = $database ORDER BY schema_name, table_name"""
_COLUMNS = """SELECT table_oid, column_name, comment, is_generated FROM duckdb_columns()
    WHERE database_name = $database ORDER BY column_index"""
_KEYS = """SELECT table_oid, constraint_type, constraint_column_names, referenced_table,
    referenced_column_names FROM duckdb_constraints() WHERE database_name = $database"""
_VIEWS = "SELECT view_name FROM duckdb_views() WHERE database_name = $database ORDER BY 1"


def duckdb_tables(bench: Workbench, entry: Entry, notes: list[str]) -> list[Found]:
    database = f"file_{entry.path.name}"
    path = render(literal(str(entry.path)))
    bench.rows(f"ATTACH {path} AS {render(name(database))} (TYPE duckdb, READ_ONLY)")
    tables, columns, keys, views = (
        bench.rows(sql(query, database=database)) for query in (_TABLES, _COLUMNS, _KEYS, _VIEWS)
    )
    bench.limit_tables(len(tables))
    skipped = [view for (view,) in views]
    found = []
    for oid, schema, table, comment, rows in tables:
        own = [rest for of, *rest in columns if of == oid]
        skipped += [f"{table}.{field}" for field, _, generated in own if generated]
        fields = [
            SchemaField(name=f, description=text) for f, text, generated in own if not generated
        ]
        bench.limit_bytes(rows * len(fields))
        prefix = "" if schema == "main" else f"{schema}."
        constraints = [rest for of, *rest in keys if of == oid]
        table_schema = TableSchema(
            fields=tuple(fields),
            primary_key=next((c[1] for c in constraints if c[0] == "PRIMARY KEY"), ()),
            foreign_keys=tuple(
                SchemaKey(fields=near, reference=Reference(resource=prefix + target, fields=far))
                for kind, near, target, far in constraints
                if kind == "FOREIGN KEY"
            ),
        )
        source = sql(
            "(SELECT $columns FROM $table)",
            columns=[column(field.name) for field in fields],
            table=exp.Table(this=name(table), db=name(schema), catalog=name(database)),
        )
        resource = Resource(name=prefix + table, description=comment, table_schema=table_schema)
        found.append(Found(resource.name, entry.name, partial(_draft, bench, source), resource))
    if skipped:
        notes.append(
            f"{quoted(entry.name)}: skipped the views and generated columns {listing(skipped)}."
        )
    return found


def _draft(bench: Workbench, source: exp.Expr, _options: ReadOptions) -> Draft:
    return typed_draft(bench, source, row_bytes=0)
