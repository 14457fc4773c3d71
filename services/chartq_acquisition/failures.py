"""Whatever goes wrong with a file is told as an error about that file."""

import csv
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from lzma import LZMAError

import duckdb
from pydantic import ValidationError

from chartq_acquisition.workbench import Workbench
from chartq_core.errors import ChartqError, Invalid, TooLarge

_DAMAGE = (
    *(duckdb.Error, sqlite3.Error, csv.Error, UnicodeError, ValidationError),
    *(zipfile.BadZipFile, BadGzipFile, zlib.error, LZMAError, EOFError, NotImplementedError),
)


@contextmanager
def blaming(bench: Workbench, subject: str) -> Iterator[None]:
    try:
        yield
    except ChartqError as error:
        raise type(error)(error.code, f"{subject}: {error.message}", error.status) from error
    except duckdb.OutOfMemoryException as error:
        raise TooLarge(
            "too_large_to_read",
            f"{subject}: Its rows are too wide to read in the memory allowed. Send fewer columns.",
        ) from error
    except _DAMAGE as error:
        if "No space left" in str(error):
            raise
        cause = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n")[0])
        cause = re.sub(
            rf"""( in)?( file)? ?["']?{re.escape(str(bench.folder))}[^\s,]*""", "", cause
        )
        raise Invalid(
            "invalid_json" if cause.startswith("Malformed JSON") else "damaged_file",
            f"{subject}: It cannot be read: {cause[:300].rstrip('. ')}.",
        ) from error
