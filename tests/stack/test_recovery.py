"""A turn outlives any one process, and ends with one result."""

import threading
from contextlib import suppress

import httpx
import pytest

from tests.support.local import pairs
from tests.support.model_server import Reply, call
from tests.support.stack import eventually

COUNTS = call("bar", table="orders", category="channel")
WRONG = call("bar", table="orders", category="nothing")
LEASE_S = 2


@pytest.fixture(scope="module")
def fragile(start_stack, model_settings):
    return start_stack("--demo", CHARTQ_LEASE_S=str(LEASE_S), **model_settings)


@pytest.fixture
def answered(fragile, demo_frames):
    def check(job):
        def ended():
            # The gateway or Redis may still be on its way back.
            with suppress(httpx.HTTPError):
                return fragile.job(job)

        [chart] = eventually(ended)["outcomes"]
        assert pairs(chart) == demo_frames["orders"].channel.value_counts().to_dict()

    return check


@pytest.mark.parametrize(("victim", "before"), [("router", []), ("binding", [WRONG])])
def test_a_killed_workers_turn_is_picked_up_again(fragile, model, answered, victim, before):
    gate = threading.Event()
    script = model.script(*before, Reply([COUNTS], gate=gate), COUNTS)
    job = fragile.start(script.question)
    eventually(lambda: len(script.requests) > len(before))
    fragile.kill(victim)

    answered(job)
    assert len(script.requests) == len(before) + 2
    gate.set()


@pytest.mark.parametrize("victim", ["gateway", "redis"])
def test_a_turn_outlives_the_gateway_and_redis(fragile, model, answered, victim):
    gate = threading.Event()
    script = model.script(Reply([COUNTS], gate=gate))
    job = fragile.start(script.question)
    eventually(lambda: script.requests)
    fragile.kill(victim)
    gate.set()
    answered(job)


def test_a_slow_but_healthy_step_runs_once(fragile, model, answered):
    script = model.script(Reply([COUNTS], delay=2.5 * LEASE_S))
    answered(fragile.start(script.question))
    assert len(script.requests) == 1


def test_a_worker_that_was_only_frozen_adds_no_second_result(fragile, model, answered):
    gate = threading.Event()
    script = model.script(WRONG, Reply([COUNTS], gate=gate), COUNTS)
    job = fragile.start(script.question)
    eventually(lambda: len(script.requests) == 2)
    binding, ledger = fragile.child("binding"), fragile.redis()
    step = ledger.hget(f"chartq:job:{job}", "step")
    binding.suspend()
    try:
        eventually(lambda: ledger.hget(f"chartq:job:{job}", "step") != step)
        eventually(lambda: fragile.http.get("/readyz").status_code == 503)
    finally:
        gate.set()
        binding.resume()

    answered(job)
    answered(fragile.start(model.script(COUNTS).question))
    assert len(fragile.job(job)["outcomes"]) == 1


def test_a_message_that_is_lost_is_sent_again(fragile, model, answered):
    router, ledger = fragile.child("router"), fragile.redis()
    router.suspend()
    # A frozen worker's connection still takes the first message off the queue.
    jobs = [fragile.start(model.script(COUNTS).question) for _ in range(2)]
    ledger.delete("chartq:queue:router")
    fragile.kill("router")
    for job in jobs:
        answered(job)


def test_a_job_that_keeps_killing_its_worker_fails(fragile, model):
    gate = threading.Event()
    script = model.script(Reply([COUNTS], gate=gate))
    job = fragile.start(script.question)
    for runs in (1, 2, 3):
        eventually(lambda runs=runs: len(script.requests) == runs)
        fragile.kill("router")

    ended = fragile.job(job)
    assert (ended["status"], ended["error"]["code"]) == ("failed", "worker_lost")
    gate.set()
