"""A job as Redis holds it. Outcomes can be large, so they are passed on without being parsed."""

from dataclasses import dataclass
from typing import Self

import orjson

from chartq_core.contracts.jobs import Problem, Status, Usage, choice_of
from chartq_core.errors import ChartqError

_NAME_STARTS = len(b'{"name":"')


@dataclass(frozen=True)
class Record:
    id: str
    status: Status
    usage_json: bytes
    error_json: bytes
    progress_json: bytes
    events: list[bytes]
    """Each is its kind, a line break and its data."""

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def usage(self) -> Usage:
        return Usage.model_validate_json(self.usage_json or b"{}")

    def of_kind(self, kind: bytes) -> list[bytes]:
        return [event[len(kind) + 1 :] for event in self.events if event.startswith(kind + b"\n")]

    def outcomes_json(self) -> bytes:
        return b"[" + b",".join(self.of_kind(b"outcome")) + b"]"

    def job_json(self, with_outcomes: bool = True) -> bytes:
        """The JSON of a `Job`."""
        names = {
            outcome[_NAME_STARTS : outcome.index(b'"', _NAME_STARTS)].decode()
            for outcome in self.of_kind(b"outcome")
        }
        job = {
            "id": self.id,
            "status": self.status,
            "outcomes": orjson.Fragment(self.outcomes_json()),
            "usage": self.usage.model_dump(),
            "orchestrator_choice": choice_of(names) if self.status == "done" else None,
            "error": orjson.Fragment(self.error_json or b"null"),
            "progress": orjson.Fragment(self.progress_json or b"null"),
        }
        if not with_outcomes:
            del job["outcomes"]
        return orjson.dumps(job)

    def or_raise(self) -> Self:
        if self.status == "failed":
            raise Problem.model_validate_json(self.error_json).error()
        if self.status == "cancelled":
            raise ChartqError("cancelled", "The job was cancelled.", 409)
        return self
