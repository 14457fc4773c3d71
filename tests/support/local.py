"""Run the product's steps in the test's own process."""

import json

import pandas as pd

from chartq.runner import Runner
from chartq_core.contracts.turns import Instantiation, Turn


class Local:
    def __init__(self, runner: Runner, folders):
        self.runner = runner
        self._folders = folders

    def load(self, tables, resources=None):
        """Make a package from DataFrames or CSV text, and return its id.

        `resources` maps a table's name to more keys of its Frictionless resource.
        """
        folder = self._folders.mktemp("tables")
        for name, table in tables.items():
            text = table if isinstance(table, str) else table.to_csv(index=False)
            (folder / f"{name}.csv").write_text(text, encoding="utf-8")
        if resources is not None:
            listed = [{"name": n, "path": f"{n}.csv"} | resources.get(n, {}) for n in tables]
            (folder / "datapackage.json").write_text(json.dumps({"resources": listed}))
        return self.runner.load([folder]).id

    def draw(self, package, tool, arguments, **request):
        """The outcome, as a client would get it. `package` may be None, with a `dataSchema`."""
        body = {"package": package, "tool": tool, "toolArgs": arguments, **request}
        return self._outcomes(Instantiation.model_validate(body))[0]

    def ask(self, package, question, history=(), **request):
        messages = [*history, {"role": "user", "content": question}]
        body = {"package": package, "messages": messages, **request}
        return self._outcomes(Turn.model_validate(body))

    def _outcomes(self, request):
        return [json.loads(o.model_dump_json()) for o in self.runner.execute(request).outcomes]


def keys(*links):
    """A resource's foreign keys, each given as (fields, table, its fields)."""
    listed = [{"fields": a, "reference": {"resource": t, "fields": b}} for a, t, b in links]
    return {"schema": {"foreignKeys": listed}}


def frame_of(outcome):
    """A chart's or table's rows."""
    arguments = outcome["arguments"]
    if "table" in arguments:
        return pd.DataFrame(arguments["table"]["rows"], columns=arguments["table"]["columns"])
    return pd.DataFrame(arguments["spec"]["data"]["values"])


def pairs(outcome):
    """The first column of a chart's rows, mapped to the last."""
    rows = outcome["arguments"]["spec"]["data"]["values"]
    return {next(iter(row.values())): list(row.values())[-1] for row in rows}


def echoed(question, outcomes):
    """A finished turn, as a client sends it back."""
    calls = [
        {"function": {"name": o["name"], "arguments": o["arguments"]}, "meta": o.get("meta")}
        for o in outcomes
    ]
    return [{"role": "user", "content": question}, {"role": "assistant", "tool_calls": calls}]
