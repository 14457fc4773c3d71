"""A built wheel holds everything that the product reads at run time."""

import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_the_wheel_has_every_source_and_data_file(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    sources = (
        path for top in ("services", "shared", "skills") for path in (ROOT / top).rglob("*.*")
    )
    wanted = {"/".join(p.relative_to(ROOT).parts[1:]) for p in sources if p.suffix != ".pyc"}
    assert "chartq_core/jobs/ledger.lua" in wanted
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())
