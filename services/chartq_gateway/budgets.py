"""An operator's hook that may refuse a turn before it costs anything."""

import inspect
import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from chartq_core.contracts.outcomes import Rebuff, Refusal
from chartq_core.identity import Identity
from chartq_core.jobs.ledger import meter_key
from chartq_core.jobs.steps import Order
from chartq_core.settings import Settings
from chartq_gateway.context import context_of


@dataclass(frozen=True)
class Spending:
    identity: Identity
    tokens_today: int
    """What the tenant has used on the operator's key since midnight UTC."""
    own_key: bool
    """Whether the caller pays for this turn, through `X-OpenAI-Key`."""


BudgetCheck = Callable[[Spending], Awaitable[str | None] | str | None]
"""Returns None to allow the turn, or the message with which to refuse it."""


def configured_check(settings: Settings) -> BudgetCheck | None:
    return pkgutil.resolve_name(settings.budget_check) if settings.budget_check else None


async def refusal(request: Request, order: Order) -> Rebuff | None:
    check: BudgetCheck | None = request.app.state.budget_check
    if check is None:
        return None
    used = await context_of(request).desk.redis.get(meter_key(order.identity))
    spending = Spending(order.identity, int(used or 0), own_key=order.sealed_key is not None)
    answer = await run_in_threadpool(check, spending)
    message = await answer if inspect.isawaitable(answer) else answer
    if not message:
        return None
    return Rebuff(arguments=Refusal(message=message, suggestions=[], reason="budget_exceeded"))
