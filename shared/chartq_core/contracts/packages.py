"""Requests and replies about packages."""

import datetime as dt
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from chartq_core.contracts.wire import Wire
from chartq_core.data.catalog import ColumnType, Role
from chartq_core.data.descriptor import Descriptor, Domain


class ReadOptions(Wire):
    """Settles what a file leaves ambiguous."""

    name: str | None = None


class SourceFile(BaseModel):
    name: str
    """What the user called it. Untrusted: never use it as a path."""
    path: Path


class Upload(BaseModel):
    kind: Literal["upload"] = "upload"
    files: list[SourceFile]
    options: ReadOptions = ReadOptions()
    keep_sources: bool = True
    """False for a package that lives only as long as one command."""


class Corrections(Wire):
    """Changes to a package's types, descriptions and keys."""

    name: str | None = None


class Revision(BaseModel):
    kind: Literal["revision"] = "revision"
    package: str
    corrections: Corrections


class ColumnInfo(BaseModel):
    name: str
    type: ColumnType
    role: Role


class TableInfo(BaseModel):
    name: str
    rows: int
    columns: list[ColumnInfo]


class PackageInfo(BaseModel):
    id: str
    version: int
    name: str
    created: dt.datetime
    tables: list[TableInfo]
    notes: list[str]


class Metadata(Wire):
    """A package's description, in the form that a turn accepts for client-held data."""

    package: str
    data_schema: Descriptor
    data_domains: list[Domain]
