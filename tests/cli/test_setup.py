"""`make run` gets Redis from whichever package manager works."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "system-package.sh"


@pytest.mark.parametrize(
    ("managers", "said", "status"),
    [
        ({"apt-get": 0, "brew": 0}, "with apt.", 0),
        ({"apt-get": 1, "brew": 0}, "with Homebrew.", 0),
        ({"apt-get": 1, "conda": 0}, "into .tools.", 0),
        ({"apt-get": 1}, "Install it yourself.", 1),
        ({}, "Install it yourself.", 1),
    ],
)
def test_a_manager_that_fails_gives_way_to_the_next(tmp_path, managers, said, status):
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    for tool in ("env", "id", "ln"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    stubs = {name: f"exit {code}" for name, code in managers.items()} | {"sudo": '"$@"'}
    for name, line in stubs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o700)

    done = subprocess.run(
        ["/bin/sh", SCRIPT, "redis"],
        cwd=tmp_path,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert (done.stdout + done.stderr).strip().endswith(said)
