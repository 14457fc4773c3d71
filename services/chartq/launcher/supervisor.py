"""Keeps child processes running, and leaves none behind."""

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

_PR_SET_PDEATHSIG = 1
_STEADY_S = 10


@dataclass
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    descriptors: Sequence[int] = ()
    quiet: bool = False
    """Drop its standard output, where Celery announces each shutdown. Logs go to standard error."""
    process: "subprocess.Popen[bytes] | None" = None
    quick_deaths: int = 0
    _started: float = field(default=0, init=False)
    _restart_at: float | None = field(default=None, init=False)

    def start(self) -> None:
        # In a session of its own, it is spared the terminal's Ctrl-C and is stopped in order.
        self.process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if self.quiet else None,
            pass_fds=self.descriptors,
            start_new_session=True,
            preexec_fn=_die_with_parent if sys.platform == "linux" else None,
        )
        self._started, self._restart_at = time.monotonic(), None

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def revive(self) -> None:
        """Start it again if it has died: at once, unless it keeps dying."""
        if self.process is None or self.running:
            return
        now = time.monotonic()
        if self._restart_at is None:
            self.quick_deaths = self.quick_deaths + 1 if now - self._started < _STEADY_S else 0
            self._restart_at = now + min(5, max(0, self.quick_deaths - 2))
            print(
                f"{self.name} stopped ({self.process.returncode}); restarting it.", file=sys.stderr
            )
        if now >= self._restart_at:
            self.start()


def stop(children: Iterable[Child], patience_s: float) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    until = time.monotonic() + patience_s
    for process in processes:
        try:
            process.wait(max(0, until - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
