"""A Celery worker for one queue. Celery delivers a job's id; leases do the rest."""

import gc
import warnings
from typing import Literal

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_ready

from chartq_core.jobs.leases import Leaseholder
from chartq_core.jobs.ledger import TASK, queue_key
from chartq_core.jobs.steps import Queue, Step
from chartq_core.runtime import Runtime


def serve(
    queue: Queue, step: Step, runtime: Runtime, pool: Literal["gevent", "threads"], concurrency: int
) -> None:
    """Work until SIGTERM, then finish the steps under way."""
    holder = Leaseholder(queue, step, runtime)
    app = Celery("chartq", broker=_broker_url(runtime.settings.redis_url), fixups=[])
    app.conf.update(
        task_default_queue=queue_key(queue),
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_disable_rate_limits=True,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # A lapsed lease brings a job back in seconds, so kombu need not track deliveries too.
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "max_connections": 64,
        },
    )

    @app.task(name=TASK)
    def run_step(job: str, number: int) -> None:
        holder.run(job, number)

    def ready(**_: object) -> None:
        gc.freeze()
        holder.start_heartbeat()

    worker_ready.connect(ready, weak=False)
    setup_logging.connect(lambda **_: None, weak=False)
    # Its warning to root is about pickled messages, which are not accepted.
    warnings.simplefilter("ignore", SecurityWarning)
    app.Worker(
        pool=pool,
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _broker_url(url: str) -> str:
    """kombu spells a Unix socket's address differently from redis-py."""
    if url.startswith("unix://"):
        return "redis+socket://" + url.removeprefix("unix://").replace("?db=", "?virtual_host=")
    return url
