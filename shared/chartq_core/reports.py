"""Issue reports that are kept in the server's storage, one JSON file each."""

import datetime as dt
import secrets
from typing import Any

from pydantic import BaseModel, Field

from chartq_core.contracts.wire import Wire
from chartq_core.data.store import Store


class IssueReport(Wire):
    description: str = Field(min_length=1, max_length=20_000)
    contact: str | None = Field(None, max_length=500)
    source: str = Field(max_length=200, description="Where in the client it was sent from.")
    session: Any = Field(description="The client's export of the conversation.")


class ReportReceipt(Wire):
    trace_id: str


class StoredReport(BaseModel):
    format: int = 1
    trace_id: str
    received: dt.datetime
    tenant: str
    sub: str
    report: IssueReport


def save_report(store: Store, stored: StoredReport) -> None:
    name = f"{stored.received:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}.json"
    with store.scratch() as scratch:
        (scratch / name).write_text(stored.model_dump_json(), encoding="utf-8")
        (folder := store.root / "reports").mkdir(mode=0o700, exist_ok=True)
        (scratch / name).rename(folder / name)


def read_reports(store: Store) -> list[StoredReport]:
    """Every tenant's, oldest first: this is for the operator."""
    paths = sorted(store.root.glob("reports/*.json"))
    return [StoredReport.model_validate_json(path.read_bytes()) for path in paths]
