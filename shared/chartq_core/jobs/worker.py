"""A Celery worker for one queue. Celery delivers a job's id; leases do the rest."""

import gc
import warnings
from typing import Any, Literal
from urllib.parse import quote, urlsplit

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_ready
from redis import ConnectionPool, SSLConnection

from chartq_core.jobs.leases import Leaseholder
from chartq_core.jobs.ledger import TASK, queue_key
from chartq_core.jobs.steps import Queue, Step
from chartq_core.runtime import Runtime


def serve(
    queue: Queue, step: Step, runtime: Runtime, pool: Literal["gevent", "threads"], concurrency: int
) -> None:
    """Work until SIGTERM, then finish the steps under way."""
    holder = Leaseholder(queue, step, runtime)
    app = Celery("chartq", fixups=[])
    broker, tls = _broker(runtime.settings.redis_url)
    app.conf.update(
        # A CELERY_BROKER_URL that is meant for another program would override `broker_url`.
        broker_read_url=broker,
        broker_write_url=broker,
        broker_use_ssl=tls,
        task_default_queue=queue_key(queue),
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_disable_rate_limits=True,
        # No task is acknowledged late, so this only silences a warning.
        worker_cancel_long_running_tasks_on_connection_loss=True,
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


def _broker(url: str) -> tuple[str, dict[str, Any] | None]:
    """The address and TLS options that lead kombu to where redis-py goes.

    kombu spells a socket and `?db=` differently, and checks no certificate unless told to.
    """
    pool = ConnectionPool.from_url(url)
    given = pool.connection_kwargs
    user, password = (quote(given.get(part) or "", safe="") for part in ("username", "password"))
    login = f"{user}:{password}@" if user or password else ""
    database = given.get("db", 0)
    if "path" in given:
        return f"redis+socket://{login}{quote(given['path'])}?virtual_host={database}", None
    address = f"redis://{login}{urlsplit(url).netloc.rpartition('@')[2]}/{database}"
    if pool.connection_class is not SSLConnection:
        return address, None
    options = {name: value for name, value in given.items() if name.startswith("ssl_")}
    return address, {"ssl_cert_reqs": "required"} | options
