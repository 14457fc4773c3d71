"""A step is a plain function that advances a job and names the queue that is next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from chartq_core.contracts.calls import ToolCall
from chartq_core.contracts.filters import Filter
from chartq_core.contracts.jobs import Choice, Progress, Usage
from chartq_core.contracts.outcomes import Outcome
from chartq_core.contracts.packages import Revision, Upload
from chartq_core.contracts.turns import Instantiation, Turn
from chartq_core.identity import Identity
from chartq_core.runtime import Runtime

Queue = Literal["router", "binding", "acquisition"]
Request = Annotated[Turn | Instantiation | Upload | Revision, Field(discriminator="kind")]


class Order(BaseModel):
    """What was asked, and by whom. It never changes."""

    identity: Identity
    request: Request

    @property
    def first_queue(self) -> Queue:
        if isinstance(self.request, Upload | Revision):
            return "acquisition"
        return "router" if isinstance(self.request, Turn) else "binding"


class State(BaseModel):
    """What one step leaves for the next."""

    calls: list[ToolCall] = []
    """The planner's calls that no step has settled yet."""
    filters: list[Filter] | None = None
    """The active filters, once this turn has changed them."""
    usage: Usage = Usage()
    choice: Choice | None = None


class Abandoned(Exception):
    """The job was cancelled, or has passed to another worker. Stop, and write nothing."""


@dataclass
class Run:
    """One run of one step. Its state and outcomes are kept only if it returns."""

    job: str
    order: Order
    runtime: Runtime
    state: State = field(default_factory=State)
    outcomes: list[Outcome] = field(default_factory=list)
    report: Callable[[Progress], None] = lambda progress: None
    """Tell the job's owner how it is going. Raises `Abandoned` if nobody wants the result."""


Step = Callable[[Run], Queue | None]
