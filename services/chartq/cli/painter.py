"""Draws pictures in a second process, which starts the renderer while this one reads the files.

That start takes half a second and holds the interpreter's lock, so a thread would not do.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from chartq_core.runtime import Offload


@contextmanager
def painter() -> Iterator["Offload"]:
    """Enter this before any thread is started, as it may fork."""
    from multiprocessing import Pipe, Process

    ours, theirs = Pipe()
    process = Process(target=_serve, args=(theirs, ours), daemon=True)
    process.start()
    theirs.close()

    def paint(work: Callable[[], Any]) -> Any:
        try:
            ours.send(work)
            return ours.recv()
        except (EOFError, ConnectionError):
            raise click.ClickException(
                "The picture could not be drawn. Try --out chart.json."
            ) from None

    try:
        yield paint
    finally:
        process.kill()


def _serve(theirs: "Connection[Any, Any]", ours: "Connection[Any, Any]") -> None:
    # With no copy of the other end left here, this process ends when the command does.
    ours.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    from chartq_core.charts.images import png

    png({"data": {"values": [{}]}, "mark": "bar", "title": "A"})
    with suppress(EOFError, ConnectionError):
        while True:
            theirs.send(theirs.recv()())
