"""What a filter on one table keeps."""

import pytest

from chartq_core.errors import Invalid
from tests.support.local import frame_of, pairs

EVENTS = """id,at,day,instant,size,month,ok,code,big
1,2023-12-31 23:59:59,2023-12-31,2024-03-01T03:00:00Z,10,Jan,true,007,70000000000000000001
2,2024-01-01 00:00:00,2024-01-01,2024-03-01T09:00:00Z,10.5,Apr,false,7,70000000000000000002
3,2024-12-31 23:30:00,2024-12-31,2024-02-29T16:00:00Z,11,Feb,true,it's,3
4,2025-01-01 00:00:00,2025-01-01,2024-04-01T00:00:00Z,-1,Mar,true,x,4
5,,,,,,,,
"""


@pytest.fixture(scope="module")
def events(local):
    return local.load({"t": EVENTS})


def among(field, *values, **more):
    return {"entity": "t", "field": field, "filterType": "point", "pointValues": values} | more


def within(field, exclude=False, **span):
    given = {"entity": "t", "field": field, "filterType": "interval", "intervalRange": span}
    return given | {"exclude": exclude}


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (within("size", min=10, minExclusive=True), [2, 3]),
        (within("size", min=10), [1, 2, 3]),
        (within("size", max=10.5, maxExclusive=True), [1, 4]),
        (within("size", min=0, max=10.5, exclude=True), [3, 4, 5]),
        (within("at", min="2024-01-01", max="2025-01-01", maxExclusive=True), [2, 3]),
        (within("at", min="2024-01-01", max="2024-12-31"), [2, 3]),
        (within("at", min="2024", max="2024"), [2, 3]),
        (within("at", min="2024-12-31", minExclusive=True), [4]),
        (within("at", max="2024-12-31T23:30"), [1, 2, 3]),
        (within("day", min="2024-01", minExclusive=True), [3, 4]),
        (within("day", max="9999-12-31"), [1, 2, 3, 4]),
        (within("month", min="Feb", max="Apr", maxExclusive=True), [3, 4]),
        (among("at", "2024-12-31", None), [3, 5]),
        (among("code", "007"), [1]),
        (among("code", 7, "it's"), [2, 3]),
        (among("code", "x", exclude=True), [1, 2, 3, 5]),
        (among("code", "x", None, exclude=True), [1, 2, 3]),
        (among("code", None), [5]),
        (among("ok", "false"), [2]),
        (among("big", 70000000000000000002), [2]),
    ],
)
def test_kept_rows(local, events, given, kept):
    assert (
        list(frame_of(local.draw(events, "rows", {"columns": ["id"]}, filters=[given])).id) == kept
    )


@pytest.mark.parametrize(
    ("zone", "kept"),
    [("UTC", [1, 2]), ("America/Los_Angeles", [2, 4]), ("Asia/Tokyo", [1, 2, 3])],
)
def test_instants_fall_in_the_callers_months(local, events, zone, kept):
    march = [among("instant", "2024-03")]
    rows = local.draw(events, "rows", {"columns": ["id"]}, filters=march, timeZone=zone)
    months = local.draw(events, "bar", {"category": "instant", "time_unit": "month"}, timeZone=zone)
    assert list(frame_of(rows).id) == kept
    assert pairs(months)["2024-03"] == len(kept)


def test_a_value_that_does_not_exist_is_an_error_or_a_note(local, events):
    with pytest.raises(Invalid, match=r'no value "Jen"\. The nearest values are "Jan"'):
        local.draw(events, "kpi", {}, filters=[among("month", "Jen")])
    chart = local.draw(events, "kpi", {}, filters=[among("month", "Jen", "Feb")])
    assert '"month" has no value "Jen".' in chart["arguments"]["notes"]


def test_an_empty_result_says_why(local, events):
    chart = local.draw(events, "bar", {"category": "code"}, filters=[within("size", min=99)])
    assert "No rows match the filters." in chart["arguments"]["notes"]
