import io
import sys

from chartq.cli import terminal
from chartq_core.contracts.jobs import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_bar_leads_its_text_and_goes_when_the_reading_is_done(monkeypatch):
    screen = Terminal()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(terminal, "_SLOW_S", -1)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.progress_bar() as report:
        report(Progress(message="Reading [b]", fraction=0.4))
        report(Progress(message="Saving", fraction=1))
        drawn = screen.getvalue()
    assert drawn.rindex("40%") < drawn.rindex("Reading [b]")
    assert screen.getvalue() == drawn
