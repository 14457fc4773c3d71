import os

import pandas as pd
import pytest

from chartq.demo import write_demo
from chartq.runner import Runner
from chartq_core.settings import Settings
from tests.support.local import Local

# No test may reach a developer's own model, Redis or packages.
for variable in [name for name in os.environ if name.startswith(("CHARTQ_", "OPENAI_"))]:
    del os.environ[variable]


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    settings = Settings(storage=tmp_path_factory.mktemp("storage"))
    return Local(Runner(settings), tmp_path_factory)


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def demo(local, demo_folder):
    """The demo package's id in `local`."""
    return local.runner.load([demo_folder]).id


@pytest.fixture(scope="session")
def demo_frames(demo_folder):
    """The demo tables as pandas reads them, for independent answers."""
    frames = {path.stem: pd.read_csv(path) for path in demo_folder.glob("*.csv")}
    for frame in frames.values():
        for name in frame.select_dtypes(exclude=["number", "bool"]):
            if frame[name].dropna().str.match(r"\d{4}-\d\d-\d\d").all():
                frame[name] = pd.to_datetime(frame[name])
    return frames
