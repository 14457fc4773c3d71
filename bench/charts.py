"""Time every template on a large table over HTTP, and the command line on a small one.

Run it from the repository's root: `python -m bench.charts`.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import duckdb

from bench.turns import birds
from tests.support.stack import CHARTQ, Stack

TABLE = """
SELECT 'region ' || hash(i) % 8 AS region, 'product ' || hash(i, 1) % 200 AS product,
       ['visit', 'basket', 'purchase'][1 + CAST(hash(i, 2) % 7 // 3 AS INT)] AS step,
       CAST(hash(i, 3) % 500000 AS INT) AS buyer_id,
       DATE '2020-01-01' + CAST(hash(i, 4) % 1800 AS INT) AS day,
       round(-80 * ln((1 + hash(i, 5) % 1000000) / 1e6), 2) AS amount,
       (hash(i, 6) % 100000000) / 1e6 AS score,
       CAST(hash(i, 7) % 2000 AS INT) AS days, hash(i, 8) % 3 = 0 AS churned
FROM range($rows) AS t(i)
"""
BY_REGION = {"value": "amount", "category": "region"}
BY_MONTH = {"x": "day", "time_unit": "month", "value": "amount"}
CHARTS = [
    ("bar", BY_REGION, "SELECT region, sum(amount) FROM t GROUP BY 1"),
    ("line", BY_MONTH, "SELECT date_trunc('month', day), sum(amount) FROM t GROUP BY 1"),
    ("histogram", {"value": "amount"}, "SELECT floor(amount / 20), count(*) FROM t GROUP BY 1"),
    ("heatmap", {"x": "region", "y": "step"}, "SELECT region, step, count(*) FROM t GROUP BY 1, 2"),
    ("area", BY_MONTH | {"color": "region"}, None),
    ("cohort", {"subject": "buyer_id", "date": "day", "time_unit": "quarter"}, None),
    ("combo", BY_MONTH | {"value2": "score", "aggregate2": "mean"}, None),
    ("correlation", {}, None),
    ("correlation", {"method": "spearman"}, None),
    ("density", {"value": "amount", "color": "region"}, None),
    ("distribution", BY_REGION, None),
    ("ecdf", {"value": "amount", "color": "region"}, None),
    ("funnel", {"stage": "step", "subject": "buyer_id"}, None),
    ("interval", BY_REGION, None),
    ("kpi", {"value": "amount"}, None),
    ("pareto", {"category": "product", "value": "amount"}, None),
    ("period_compare", {"date": "day", "value": "amount"}, None),
    ("pie", BY_REGION, None),
    ("profile", {}, None),
    ("rows", {"order_by": "amount"}, None),
    ("scatter", {"x": "amount", "y": "score", "color": "region"}, None),
    ("summary", {"category": "product", "value": "amount", "pivot": "region"}, None),
    ("survival", {"duration": "days", "event": "churned", "stratifier": "step"}, None),
    ("survival", {"duration": "score", "event": "churned", "stratifier": "step"}, None),
    ("timeline", {"label": "region", "start": "day"}, None),
    ("waterfall", BY_REGION, None),
]


def median_ms(work, patience_s: float = 2) -> float:
    """Of up to nine runs."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < patience_s:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def time_charts(folder: Path, rows: int) -> None:
    with duckdb.connect() as maker:
        maker.sql(TABLE, params={"rows": rows}).write_parquet(str(folder / "t.parquet"))
    stack = Stack(folder, folder / "t.parquet")
    try:
        [package] = stack.http.get("/v1/packages").json()
        bare = duckdb.connect()
        bare.read_parquet(str(next(stack.data_dir.rglob("packages/*/*/*.parquet")))).create_view(
            "t"
        )
        print(f"{'template':16}{'ms':>8}{'bare ms':>9}{'KB':>6}  arguments")
        for tool, arguments, query in CHARTS:
            body, replies = {"package": package["id"], "tool": tool, "toolArgs": arguments}, []

            def draw(body=body, replies=replies):
                replies.append(stack.http.post("/v1/yac/vis_instantiate", json=body))

            took = median_ms(draw)
            alone = f"{median_ms(lambda q=query: bare.sql(q).fetchall()):.0f}" if query else ""
            said = arguments if replies[-1].is_success else replies[-1].json()["detail"]
            print(f"{tool:16}{took:8.0f}{alone:>9}{len(replies[-1].content) / 1000:6.0f}  {said}")
    finally:
        stack.stop()


def time_commands(folder: Path) -> None:
    (folder / "birds.csv").write_text(birds())
    for arguments in (["--help"], ["ask", "average mass by kind", "birds.csv"]):

        def run(arguments=arguments):
            subprocess.run([CHARTQ, *arguments], cwd=folder, capture_output=True, check=True)

        print(f"chartq {arguments[0]:9}{median_ms(run, patience_s=8):8.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        time_charts(Path(scratch), parser.parse_args().rows)
        time_commands(Path(scratch))
