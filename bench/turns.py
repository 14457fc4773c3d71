"""Time turns through `chartq up`, against a stand-in model that takes a fixed time.

Every answer is checked against pandas. The client and the stand-in share the machine.
Run it from the repository's root: `python -m bench.turns`.
"""

import argparse
import asyncio
import io
import json
import random
import statistics
import tempfile
import time
from itertools import count, product
from pathlib import Path

import pandas as pd
import psutil
import uvloop

from tests.support.local import pairs
from tests.support.model_server import USAGE, call
from tests.support.stack import Stack

CATEGORIES = ["kind", "island", "sex"]
MEASURES = ["bill", "depth", "flipper", "mass"]
ISLAND = {"entity": "birds", "field": "island", "filterType": "point", "pointValues": ["island 1"]}


def birds() -> str:
    rng = random.Random(1)
    table = {name: [f"{name} {rng.randrange(3)}" for _ in range(344)] for name in CATEGORIES}
    table |= {name: [round(rng.gauss(100, 20), 1) for _ in range(344)] for name in MEASURES}
    return pd.DataFrame(table).to_csv(index=False)


def cases(frame: pd.DataFrame, filtered: bool) -> dict[str, tuple[list, dict, dict]]:
    """For each question: the model's calls, the chart's arguments and its right rows."""
    found = {}
    rows = frame[frame.island == "island 1"] if filtered else frame
    for by, value, how in product(CATEGORIES, MEASURES, ["mean", "sum", "median", "min", "max"]):
        arguments = {"table": "birds", "category": by, "value": value, "aggregate": how}
        calls = [call("bar", **arguments)]
        if filtered:
            calls.append(
                call("ApplyFilterOperations", operations=[{"op": "add", "filter": ISLAND}])
            )
        question = f"{how} {value} by {by}{' on island 1' * filtered}"
        found[question] = (calls, arguments, rows.groupby(by)[value].agg(how).to_dict())
    return found


async def read_message(reader: asyncio.StreamReader) -> bytes:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    return await reader.readexactly(int(head.split(b"content-length:")[1].split(b"\r\n")[0]))


def http_message(first_line: str, body: object) -> bytes:
    data = json.dumps(body).encode()
    head = f"{first_line}\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
    return head.encode() + data


async def start_model(known: dict, seconds: float) -> asyncio.Server:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                question = (await read_message(reader)).rsplit(b'"content":"', 1)[1].split(b'"')[0]
                message = {"tool_calls": known[question.decode()][0]}
                await asyncio.sleep(seconds)
                reply = {"choices": [{"message": message}], "usage": USAGE}
                writer.write(http_message("HTTP/1.1 200 OK", reply))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    return await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4096)


async def client(port: int, requests: list, numbers, until: float, delay: float = 0) -> list:
    """Send requests one after another. Returns when each ended and how long it took."""
    await asyncio.sleep(delay)
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    timings = []
    while (start := time.perf_counter()) < until:
        message, expected = requests[next(numbers) % len(requests)]
        writer.write(message)
        body = await read_message(reader)
        timings.append((time.perf_counter(), time.perf_counter() - start))
        answer = json.loads(body)
        drawn = pairs(answer[-1] if isinstance(answer, list) else answer)
        assert drawn.keys() == expected.keys(), drawn
        assert all(abs(drawn[key] - value) < 1e-6 for key, value in expected.items()), drawn
    writer.close()
    return timings


def show(label: str, figure: float, unit: str = "") -> None:
    print(f"{label:36}{figure:8.2f} {unit}", flush=True)


def cpu_seconds(stack: Stack) -> dict[str, float]:
    names = ("gateway", "redis", "router", "binding")
    return {name: sum(stack.child(name).cpu_times()[:2]) for name in names}


async def measure(options: argparse.Namespace, folder: Path) -> None:
    table = birds()
    plain, filtered = (cases(pd.read_csv(io.StringIO(table)), each) for each in (False, True))
    model = await start_model(plain | filtered, options.model_seconds)
    url = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}/v1"
    started = time.perf_counter()
    stack = Stack(folder, CHARTQ_MODEL="stand-in", OPENAI_BASE_URL=url)
    try:
        show("Ready after", time.perf_counter() - started, "s")
        family = [parent := psutil.Process(stack.process.pid), *parent.children()]
        show("Memory when idle (RSS)", sum(p.memory_info().rss for p in family) / 1e6, "MB")
        package = stack.upload({"birds.csv": table}).json()["id"]
        port = int(stack.url.rpartition(":")[2])

        def post(route: str, **body: object) -> bytes:
            start = f"POST {route} HTTP/1.1\r\nHost: localhost"
            return http_message(start, body | {"package": package})

        def turns(known: dict) -> list:
            return [
                (post("/v1/yac/completions", messages=[{"role": "user", "content": q}]), case[2])
                for q, case in known.items()
            ]

        async def median_ms(requests: list, seconds: float) -> float:
            timings = await client(port, requests, count(), time.perf_counter() + seconds)
            return 1000 * statistics.median(took for _, took in timings)

        route, waited = "/v1/yac/vis_instantiate", 1000 * options.model_seconds
        rebinds = [(post(route, tool="bar", toolArgs=a), rows) for _, a, rows in plain.values()]
        show("Re-binding, median", await median_ms(rebinds, 3), "ms")
        for label, known in (("Lone turn", plain), ("Lone turn with a filter", filtered)):
            show(f"{label}, overhead", await median_ms(turns(known), 9) - waited, "ms")

        requests, numbers, before = turns(plain), count(), cpu_seconds(stack)
        settled = time.perf_counter() + 3 * options.model_seconds
        until = settled + options.seconds
        spread = options.model_seconds / options.clients
        each = (client(port, requests, numbers, until, n * spread) for n in range(options.clients))
        timings = [timing for found in await asyncio.gather(*each) for timing in found]
        steady = [took for ended, took in timings if settled <= ended < until]
        show(f"Turns a second, {options.clients} clients", len(steady) / options.seconds)
        show("  their p99", statistics.quantiles(steady, n=100)[98], "s")
        for name, after in cpu_seconds(stack).items():
            show(f"  CPU a turn, {name}", 1000 * (after - before[name]) / len(timings), "ms")
    finally:
        await asyncio.to_thread(stack.stop)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=240)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--model-seconds", type=float, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        uvloop.run(measure(parser.parse_args(), Path(scratch)))
