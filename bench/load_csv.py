"""Time loading and profiling a CSV file, against DuckDB's own copy of it to Parquet.

    python bench/load_csv.py [--rows 10000000]

Each measurement has a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb

from chartq_acquisition.sources import local_files
from chartq_acquisition.step import acquire
from chartq_core.contracts.packages import Upload
from chartq_core.identity import LOCAL
from chartq_core.jobs.steps import Order, Run
from chartq_core.runtime import Runtime
from chartq_core.settings import Settings

ORDERS = """
SELECT i AS order_id,
    DATE '2020-01-01' + CAST(hash(i, 1) % 1500 AS INT) AS day,
    ['East', 'West', 'North', 'South'][1 + CAST(hash(i, 2) % 4 AS INT)] AS region,
    'P' || hash(i, 3) % 500 AS product,
    'C' || hash(i, 4) % 1000000 AS customer,
    1 + hash(i, 5) % 20 AS quantity,
    hash(i, 6) % 100000 / 100 AS amount,
    hash(i, 7) % 2 = 0 AS paid
FROM range({rows}) AS t(i)"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        measure(generate, small, rows // 10)
        measure(generate, large, rows)
        print(f"{rows:,} rows, {large.stat().st_size / 1e6:,.0f} MB")
        results = {
            "DuckDB's copy": measure(copy, large),
            "chartq": measure(load, large, rows),
            "chartq, a tenth": measure(load, small, rows // 10),
        }
    for name, (wall, cpu, memory) in results.items():
        print(f"{name:16} {wall:6.1f} s wall {cpu:6.1f} s CPU {memory:6.0f} MB")
    theirs, ours, tenth = results.values()
    for name, other, most in (("DuckDB's copy", theirs, 3), ("a tenth of the rows", tenth, 12)):
        wall, cpu = ours[0] / other[0], ours[1] / other[1]
        print(f"Against {name}: {wall:.1f}x wall, {cpu:.1f}x CPU (target: at most {most}x)")


def generate(path, rows):
    execute(f"COPY ({ORDERS.format(rows=rows)}) TO '{path}'")


def copy(path):
    execute(f"COPY (FROM read_csv('{path}', sample_size = -1)) TO '{path}.parquet'")


def execute(statement):
    duckdb.execute("SET enable_progress_bar = false").execute(statement)


def load(path, rows):
    order = Order(identity=LOCAL, request=Upload(files=local_files([path])))
    run = Run(path.stem, order, Runtime(Settings(storage=path.parent / "storage")))
    acquire(run)
    assert run.outcomes[0].arguments.tables[0].rows == rows


def measure(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, work, *arguments).result()


def timed(work, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    return time.perf_counter() - wall, time.process_time() - cpu, megabytes


if __name__ == "__main__":
    main()
