"""The acquisition step: files in, a package out."""

import datetime as dt
import shutil
from contextlib import closing
from pathlib import PurePosixPath

from chartq_acquisition.profiles import profile
from chartq_acquisition.workbench import Workbench, parquet
from chartq_core.contracts.jobs import Progress
from chartq_core.contracts.outcomes import Acquisition, DataAcquired
from chartq_core.contracts.packages import Upload
from chartq_core.data.catalog import Catalog, Table
from chartq_core.data.package import Package
from chartq_core.jobs.steps import Run
from chartq_core.sql.trees import sql


def acquire(run: Run) -> None:
    upload = run.order.request
    assert isinstance(upload, Upload)
    with (
        run.runtime.store.scratch() as scratch,
        closing(Workbench(scratch, run.runtime.settings, run.report)) as bench,
    ):
        folder = scratch / "package"
        folder.mkdir()
        tables, paths = [], {}
        for index, file in enumerate(upload.files):
            name, copy = PurePosixPath(file.name), bench.new_file()
            shutil.copyfile(file.path, copy)
            source = sql("read_csv($path, sample_size = -1, header = true)", path=str(copy))
            source = parquet(copy) if name.suffix == ".parquet" else source
            paths[name.stem] = f"{index}.parquet"
            target = folder / paths[name.stem]
            rows = bench.write(sql("SELECT * FROM $source", source=source), target, 100)
            tables.append(Table(name=name.stem, rows=rows, columns=profile(bench, target, rows)))
        run.report(Progress(message="Saving", fraction=1))
        package = Package(
            id=run.job,
            version=1,
            name=upload.options.name or tables[0].name,
            created=dt.datetime.now(dt.UTC),
            notes=(),
            catalog=Catalog(tables=tuple(tables)),
            folder=folder,
            paths=paths,
            reading={},
        )
        info = run.runtime.store.shelf(run.order.identity).publish(package).info()
    sources = [file.name for file in upload.files]
    run.outcomes.append(
        DataAcquired(arguments=Acquisition(package=info.id, tables=info.tables, sources=sources))
    )
