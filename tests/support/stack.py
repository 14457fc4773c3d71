"""The real processes, started with `chartq up`."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import redis

CHARTQ = str(Path(sys.executable).with_name("chartq"))


def eventually(check, seconds=60):
    """Wait for a condition. The limit only ends a failing test; no test measures time by it."""
    until = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < until, "the condition never came true"
        time.sleep(0.05)
    return found


def command_of(process):
    """Empty once the process has ended, which it may do at any moment."""
    try:
        return process.cmdline() if process.is_running() else []
    except psutil.NoSuchProcess:
        return []


class Stack:
    def __init__(self, folder, *arguments, **environment):
        self.data_dir = folder / "data"
        self.log = folder / "log"
        command = [CHARTQ, "up", "--port", "0", "--data-dir", self.data_dir, *arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT
            )
        self.url = eventually(self._announced, 120)
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)

    def upload(self, files, **more):
        """`files` maps names to text or bytes. Returns the response."""
        parts = [("files", (name, content)) for name, content in files.items()]
        return self.http.post("/v1/packages", files=parts, **more)

    def ask(self, question, history=(), *, headers=None, route="/v1/yac/completions", **turn):
        """Returns the response. The package is the demo, unless the turn names other data."""
        source = {} if "dataSchema" in turn else {"package": "demo"}
        messages = [*history, {"role": "user", "content": question}]
        return self.http.post(route, json=source | {"messages": messages} | turn, headers=headers)

    def start(self, question, **turn):
        """Returns the job's id."""
        return self.ask(question, route="/v1/turns", **turn).raise_for_status().json()["id"]

    def job(self, job, wait=60):
        return self.http.get(f"/v1/jobs/{job}", params={"wait": wait}).raise_for_status().json()

    def child(self, name):
        """The process of `gateway`, `redis` or a queue's worker."""
        for child in psutil.Process(self.process.pid).children():
            words = command_of(child)
            if name in words or (name == "redis" and words and "-server" in words[0]):
                return child
        return None

    def kill(self, name):
        """`kill -9` a service, and wait until the supervisor has replaced it."""
        victim = eventually(lambda: self.child(name))
        victim.kill()
        eventually(lambda: (child := self.child(name)) and child.pid != victim.pid)

    @property
    def redis_url(self):
        return self.child("gateway").environ()["CHARTQ_REDIS_URL"]

    def redis(self):
        return redis.Redis.from_url(self.redis_url)

    def stop(self):
        self.http.close()
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"ready at (\S+)", self.log.read_text())
        return found and found[1]
