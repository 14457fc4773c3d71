"""The gateway's side of jobs: submit, read, wait and cancel."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, get_args

from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ConstantBackoff

from chartq_core.contracts.jobs import JobReceipt, Problem
from chartq_core.contracts.outcomes import Outcome
from chartq_core.errors import ChartqError, NotFound, quoted
from chartq_core.identity import Identity
from chartq_core.jobs import ledger
from chartq_core.jobs.ledger import milliseconds, owner_of
from chartq_core.jobs.steps import Order, Queue, new_job_id
from chartq_core.settings import Settings
from chartq_gateway.records import Record

_log = logging.getLogger(__name__)
_RECHECK_S = 10.0
_UNCLAIMED_REPLY_TTL_S = 60
_TOO_LATE = ChartqError(
    "deadline_exceeded", "The job did not end in time. Check /readyz, and try again.", 504
)
_TOO_MANY_RUNS = ChartqError(
    "worker_lost", "The job's worker died each time that it ran. It may need more memory.", 503
)


@dataclass(frozen=True)
class QueueState:
    length: int
    workers: int


class Desk:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lease = milliseconds(settings.lease_s)
        pool = BlockingConnectionPool.from_url(
            settings.redis_url,
            max_connections=64,
            socket_timeout=None,
            socket_connect_timeout=5,
            retry=Retry(ConstantBackoff(0.2), 2),
        )
        self.redis = Redis.from_pool(pool)
        self._script = self.redis.register_script(ledger.SCRIPT)
        self._watchers: dict[bytes, set[asyncio.Event]] = defaultdict(set)

    async def submit(
        self,
        order: Order,
        job: str | None = None,
        *,
        public: bool = True,
        once: str | None = None,
        answer: Outcome | None = None,
    ) -> JobReceipt:
        """`once` is an idempotency key. With `answer`, the job is done from the start."""
        owner, settings = owner_of(order.identity), self._settings
        digest = ledger.digest(order.request.model_dump_json().encode()) if once else ""
        found, earlier, status = await self._call(
            *("submit", job or new_job_id(), owner, order.model_dump_json(), order.first_queue),
            *(self._lease, milliseconds(order.time_allowed(settings))),
            *(settings.job_ttl_s if public else _UNCLAIMED_REPLY_TTL_S, int(public)),
            f"chartq:once:{owner}:{ledger.digest(once.encode())}" if once else "",
            *(digest, answer.model_dump_json() if answer else ""),
        )
        if earlier.decode() != digest:
            raise ChartqError(
                "idempotency_conflict", "That Idempotency-Key was used for another request.", 422
            )
        return JobReceipt(id=found.decode(), status=status.decode())

    async def ask(self, order: Order, answer: Outcome | None = None) -> Record:
        """Run a job that only this request knows of, and forget it. Raises if it failed."""
        job = new_job_id()
        with self.watching(job, every_event=False) as changed:
            await self.submit(order, job, public=False, answer=answer)
            while True:
                await wake(changed, _RECHECK_S)
                # The job outlives a restart of Redis, so the wait does too.
                with suppress(RedisError):
                    record = await self.read(order.identity, job, take=True)
                    if record.ended:
                        return record.or_raise()

    async def wait(self, identity: Identity, job: str, seconds: float) -> Record:
        """The job, once it has ended or the time is up."""
        clock = asyncio.get_running_loop().time
        until = clock() + seconds
        with self.watching(job, every_event=False) as changed:
            while not (record := await self.read(identity, job)).ended and clock() < until:
                await wake(changed, min(_RECHECK_S, until - clock()))
        return record

    async def read(
        self, identity: Identity, job: str, after: int = 0, take: bool = False
    ) -> Record:
        found = job.isalnum() and await self._call(
            "read", job, owner_of(identity), after, int(take)
        )
        if not found:
            raise NotFound("unknown_job", f"There is no job {quoted(job)}. It may have expired.")
        return Record(job, found[0].decode(), *found[1:])

    async def cancel(self, identity: Identity, job: str) -> Record:
        if job.isalnum():
            await self._call("cancel", job, owner_of(identity))
        return await self.read(identity, job)

    async def survey(self) -> dict[str, QueueState]:
        queues = get_args(Queue)
        found = await self._call("survey", *queues)
        return {queue: QueueState(*state) for queue, state in zip(queues, found, strict=True)}

    @contextmanager
    def watching(self, job: str, every_event: bool) -> Iterator[asyncio.Event]:
        """An event that is set when the job ends, or on each of its events too."""
        changed = asyncio.Event()
        topics = [f"!{job}".encode(), *([job.encode()] if every_event else [])]
        for topic in topics:
            self._watchers[topic].add(changed)
        try:
            yield changed
        finally:
            for topic in topics:
                self._watchers[topic].discard(changed)
                if not self._watchers[topic]:
                    del self._watchers[topic]

    async def listen(self) -> None:
        """Wake every waiting request through one subscription."""
        while True:
            try:
                async with self.redis.pubsub() as subscription:
                    await subscription.subscribe(ledger.CHANGED)
                    async for message in subscription.listen():
                        # Anything may have changed while there was no subscription.
                        renewed = message["type"] == "subscribe"
                        for topic in list(self._watchers) if renewed else [message["data"]]:
                            for changed in self._watchers.get(topic, ()):
                                changed.set()
            except (RedisError, OSError):
                await asyncio.sleep(0.2)

    async def reap(self) -> None:
        """Bring back the jobs of workers that died, and fail those past their deadline."""
        problems = [Problem.of(error).model_dump_json() for error in (_TOO_LATE, _TOO_MANY_RUNS)]
        while True:
            try:
                if await self._call("reap", self._lease, *problems):
                    continue
            except (RedisError, OSError) as error:
                _log.warning("Redis cannot be reached: %s", error)
            await asyncio.sleep(min(1.0, self._settings.lease_s / 4))

    async def _call(self, *arguments: str | bytes | int) -> Any:
        return await self._script(args=arguments)


async def wake(changed: asyncio.Event, seconds: float) -> bool:
    """Wait for the event, and reset it. False if the time ran out first."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await changed.wait()
    was_set = changed.is_set()
    changed.clear()
    return was_set
