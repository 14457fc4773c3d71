"""A fragment changes the last chart or the active filters."""

import pytest

from tests.planners.builtin.notation import written

BARS = ("bar", {"table": "orders", "category": "channel", "value": "amount", "aggregate": "sum"})
SUM = "aggregate=sum category=channel"
CHANGES = {
    "another chart": ("make it a pie", f"pie(orders) {SUM} value=amount"),
    "another group": ("now by status", "bar(orders) aggregate=sum category=status value=amount"),
    "a time": (
        "by month",
        "bar(orders) aggregate=sum category=ordered time_unit=month value=amount",
    ),
    "another aggregate": (
        "median instead",
        "bar(orders) aggregate=median category=channel value=amount",
    ),
    "another measure": (
        "what about delivery days?",
        "bar(orders) aggregate=mean category=channel value=delivery_days",
    ),
    "a second group": ("split by status", f"bar(orders) {SUM} color=status value=amount"),
    "a colour from another table": (
        "colour by plan",
        f"bar(orders) {SUM} color=customers.plan value=amount",
    ),
    "an order": ("sort ascending", f"bar(orders) {SUM} sort=value value=amount"),
    "a cut": ("top 2", f"bar(orders) {SUM} other=False sort=-value top=2 value=amount"),
    "a look": ("horizontal", f"bar(orders) {SUM} horizontal=True value=amount"),
    "the values behind it": (
        "as a box plot",
        "distribution(orders) category=channel kind=box value=amount",
    ),
    "a filter redraws it": ("only paid", f"add status ['paid']; bar(orders) {SUM} value=amount"),
    "a bare bound is on its measure": (
        "above 10",
        f"add amount (10..]; bar(orders) {SUM} value=amount",
    ),
    "a whole question starts afresh": ("customers by plan", "bar(customers) category=plan"),
    "a column taken out": ("remove channel", "kpi(orders) aggregate=sum value=amount"),
}


@pytest.mark.parametrize(("question", "expected"), CHANGES.values(), ids=CHANGES)
def test_the_last_chart_changes(plan, question, expected):
    assert written(plan("shop", question, BARS)) == expected


def test_a_colour_is_taken_out(plan):
    coloured = ("bar", BARS[1] | {"color": "status"})
    assert written(plan("shop", "remove the colour", coloured)) == f"bar(orders) {SUM} value=amount"


def test_all_undoes_a_top(plan):
    cut = ("bar", BARS[1] | {"top": 2})
    assert written(plan("shop", "show all channels", cut)) == f"bar(orders) {SUM} value=amount"


def test_a_width_replaces_a_number_of_bins(plan):
    binned = ("histogram", {"table": "orders", "value": "amount", "bins": 12})
    assert written(plan("shop", "bin size 25", binned)) == "histogram(orders) value=amount width=25"


def test_a_line_by_a_category_becomes_bars(plan):
    line = ("line", {"table": "orders", "x": "ordered", "time_unit": "month"})
    assert written(plan("shop", "now by channel", line)) == "bar(orders) category=channel"


def test_a_chart_that_no_longer_fits_the_data_is_not_built_on(plan):
    gone = ("bar", {"table": "nowhere", "category": ["odd"]})
    assert plan("shop", "make it a pie", gone)[0].name == "Rebuff"


def _filter(number, field, **test):
    kind = "point" if "pointValues" in test else "interval"
    return {"id": f"f{number}", "entity": "orders", "field": field, "filterType": kind} | test


ACTIVE = [
    _filter(1, "channel", pointValues=["web"]),
    _filter(2, "amount", intervalRange={"min": 10}),
    _filter(3, "status", pointValues=["paid", "refunded"], origin="host"),
]
OPERATIONS = {
    "a new value replaces the old": ("only app", "modify f1 channel ['app']"),
    "also adds to it": ("also app", "modify f1 channel ['web', 'app']"),
    "the other end completes a range": ("below 50", "modify f2 amount [10..50)"),
    "the same end replaces it": ("amount above 20", "modify f2 amount (20..]"),
    "a host's filter is left alone": ("only paid", "add status ['paid']"),
    "removal by column": ("remove the channel filter", "remove f1"),
    "removal by value": ("drop the web filter", "remove f1"),
    "all of a column": ("all channels", "remove f1"),
    "the latest": ("undo the last filter", "remove f2"),
    "every one": ("clear the filters", "clear"),
}


@pytest.mark.parametrize(("question", "expected"), OPERATIONS.values(), ids=OPERATIONS)
def test_the_active_filters_change(plan, question, expected):
    assert written(plan("shop", question, filters=ACTIVE)) == expected
