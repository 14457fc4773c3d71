"""Panels, groupings of a colour, log scales and reference lines, beyond the bar chart."""

import numpy as np
import pandas as pd
import pytest

from chartq_core.charts.images import svg
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of
from tests.support.pictures import marks, texts

STEPS = ["see", "try", "buy"]
_rng = np.random.default_rng(5)
LOG = pd.DataFrame(
    {
        "user": _rng.integers(100, 130, 200),
        "step": _rng.choice(STEPS, 200, p=[0.6, 0.3, 0.1]),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(_rng.integers(0, 120, 200), "D"),
        "device": _rng.choice(["phone", "laptop", None], 200),
        "spent": _rng.integers(1, 900, 200) / 10,
    }
)


@pytest.fixture(scope="module")
def package(local):
    return local.load({"log": LOG})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("funnel", {"stage": "step"}),
        ("funnel", {"stage": "step", "steps": STEPS, "current": True}),
        ("funnel", {"stage": "step", "steps": STEPS, "subject": "user", "time": "day"}),
        ("funnel", {"columns": ["spent", "day"]}),
        ("cohort", {"subject": "user", "date": "day", "time_unit": "month"}),
        ("timeline", {"label": "user", "start": "day"}),
    ],
)
def test_a_panel_equals_the_chart_of_its_own_rows(local, package, tool, arguments):
    chart = local.draw(package, tool, arguments | {"facet": "device"})
    panels = frame_of(chart).groupby("device")
    assert set(panels.groups) == {"phone", "laptop", "(missing)"}
    for device, rows in LOG.fillna({"device": "(missing)"}).groupby("device"):
        alone = local.draw(local.load({"log": rows.drop(columns="device")}), tool, arguments)
        assert_same_rows(panels.get_group(device).drop(columns="device"), frame_of(alone))
    assert "(missing)" in texts(chart["arguments"]["spec"])


@pytest.mark.parametrize(("tool", "more"), [("bar", {}), ("interval", {"value": "spent"})])
def test_cuts_go_to_the_colour_when_the_category_is_no_number(local, package, tool, more):
    arguments = {"category": "step", "color": "spent", "grouping": {"cuts": [40]}} | more
    chart = local.draw(package, tool, arguments)
    expected = LOG.groupby(["step", np.where(LOG.spent < 40, "< 40", "≥ 40")]).size()
    assert frame_of(chart).set_index(["step", "spent"])["count"].to_dict() == expected.to_dict()
    assert local.draw(package, tool, chart["meta"]["tool_args"])["meta"] == chart["meta"]


@pytest.mark.parametrize(
    ("tool", "arguments", "written"),
    [
        ("combo", {"x": "step", "value2": "spent", "log": True, "reference": 77}, "77"),
        ("waterfall", {"category": "step", "reference": 77}, "77"),
        (
            "survival",
            {"duration": "spent", "event": "step", "event_values": ["buy"], "reference": 0.77},
            "77%",
        ),
    ],
)
def test_a_reference_is_one_labelled_line(local, package, tool, arguments, written):
    spec = local.draw(package, tool, arguments)["arguments"]["spec"]
    assert marks(svg(spec))["rule"] == 1
    assert texts(spec).count(written) == 1


def test_a_step_that_looks_like_a_subtotal_is_noted(local, demo):
    chart = local.draw(
        demo, "waterfall", {"table": "ledger", "category": "entry", "value": "euros"}
    )
    assert any('"Gross profit" equals' in note for note in chart["arguments"]["notes"])
