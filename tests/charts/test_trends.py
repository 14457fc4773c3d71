"""Lines, areas, period comparisons and cohorts, on dates with gaps."""

import numpy as np
import pandas as pd
import pytest

from chartq_core.errors import Invalid
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of, keys

RULES = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q"}


@pytest.fixture(scope="module")
def log():
    rng = np.random.default_rng(3)
    days = pd.Timestamp("2022-11-17") + pd.to_timedelta(rng.integers(0, 800, 150), "D")
    rows = pd.DataFrame(
        {
            "day": days,
            "shop": rng.choice(["a", "b"], 150),
            "user": rng.integers(0, 25, 150),
            "net": rng.normal(5, 10, 150).round(2),
        }
    )
    return rows[rows.day.dt.month != 6]


@pytest.fixture(scope="module")
def package(local, log):
    return local.load({"log": log})


def by_period(log, unit, aggregate):
    """A row for every period and a column for each shop."""
    periods = log.day.dt.to_period(RULES[unit])
    table = log.groupby([periods, "shop"]).net.agg(aggregate).unstack()
    table = table.reindex(pd.period_range(periods.min(), periods.max()))
    table.index = table.index.start_time.strftime("%F")
    return table.fillna(0) if aggregate == "sum" else table


def long(table):
    return table.reset_index().melt("index")


def notes(outcome):
    return " ".join(outcome["arguments"]["notes"])


@pytest.mark.parametrize("unit", RULES)
@pytest.mark.parametrize("aggregate", ["sum", "mean"])
def test_a_rolling_window_spans_periods_not_rows(local, package, log, unit, aggregate):
    arguments = {"x": "day", "time_unit": unit, "color": "shop", "value": "net"}
    drawn = local.draw(package, "line", arguments | {"aggregate": aggregate, "rolling": 3})
    expected = by_period(log, unit, aggregate).rolling(3, min_periods=1).mean()
    expected.iloc[:2] = np.nan
    assert_same_rows(frame_of(drawn), long(expected))


@pytest.mark.parametrize(("aggregate", "so_far"), [("sum", "cumsum"), ("max", "cummax")])
def test_a_running_value_carries_over_gaps(local, package, log, aggregate, so_far):
    arguments = {"x": "day", "time_unit": "month", "color": "shop", "value": "net"}
    drawn = local.draw(package, "line", arguments | {"aggregate": aggregate, "cumulative": True})
    expected = by_period(log, "month", aggregate).agg(so_far).ffill()
    assert_same_rows(frame_of(drawn), long(expected))


def test_a_row_enters_a_running_total_once_whatever_the_join(local):
    tables = {
        "deals": "id,worth\n1,50\n2,7\n",
        "calls": "deal_id,day\n1,2024-01-05\n1,2024-03-05\n2,2024-03-09\n",
    }
    package = local.load(tables, {"calls": keys((["deal_id"], "deals", ["id"]))})
    arguments = {"table": "deals", "x": "calls.day", "time_unit": "month", "value": "worth"}
    drawn = local.draw(package, "line", arguments | {"cumulative": True})
    assert list(frame_of(drawn).sum_worth) == [50, 50, 57]
    arguments |= {"table": "calls", "x": "day", "value": "deals.worth", "cumulative": True}
    assert list(frame_of(local.draw(package, "line", arguments)).sum_worth) == [50, 50, 57]


def test_monthly_figures_roll_by_month_and_years_by_year(local):
    package = local.load(
        {"t": "month,year,n\n2024-01-01,2001,3\n2024-02-01,2002,6\n2024-03-01,2004,12\n"}
    )
    months = local.draw(package, "line", {"x": "month", "value": "n", "rolling": 2})
    assert list(frame_of(months).sum_n)[1:] == [4.5, 9]
    years = local.draw(package, "line", {"x": "year", "value": "n", "rolling": 2})
    assert list(frame_of(years).sum_n)[1:] == [4.5, 3, 6]


def test_a_line_tells_of_its_gaps_and_of_an_unfinished_period(local, package, log):
    drawn = local.draw(package, "line", {"x": "day", "time_unit": "month"})
    empty = (log.resample("MS", on="day").size() == 0).sum()
    assert f"{empty} months have no rows" in notes(drawn)
    assert f"ends on {log.day.max():%F}" in notes(drawn)


def test_a_stacked_area_has_every_series_in_every_period(local, package, log):
    arguments = {"x": "day", "time_unit": "week", "color": "shop", "value": "net"}
    drawn = local.draw(package, "area", arguments)
    assert_same_rows(frame_of(drawn), long(by_period(log, "week", "sum")))
    assert "drawn as zero" in notes(drawn)


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("line", {"aggregate": "median", "cumulative": True}, "not_additive"),
        ("line", {"time_unit": "weekday", "rolling": 2}, "not_in_periods"),
        ("line", {"time_unit": "year", "rolling": 9}, "window_too_long"),
        ("line", {"x": "shop", "cumulative": True}, "not_ordered"),
        ("area", {"aggregate": "mean", "color": "shop"}, "not_additive"),
    ],
)
def test_what_would_mislead_is_refused(local, package, tool, arguments, code):
    with pytest.raises(Invalid) as refusal:
        local.draw(package, tool, {"x": "day", "value": "net"} | arguments)
    assert refusal.value.code == code


def test_an_unfinished_month_is_marked_and_not_compared(local):
    days = pd.DataFrame({"day": pd.date_range("2023-01-01", "2024-03-10")})
    drawn = local.draw(local.load({"t": days}), "period_compare", {"date": "day"})
    latest = frame_of(drawn).query("year == '2024'")
    expected = [["Jan", 0, False], ["Feb", 1 / 28, False], ["Mar", None, True]]
    assert_same_rows(latest[["month", "change", "incomplete"]], pd.DataFrame(expected), True)
    assert "In 2024, the data runs only from month Jan to Mar" in notes(drawn)


def test_monthly_figures_are_complete_and_a_skipped_year_is_not_compared(local):
    package = local.load({"t": "month,n\n2021-01-01,1\n2023-01-01,2\n2024-01-01,3\n"})
    rows = frame_of(local.draw(package, "period_compare", {"date": "month", "value": "n"}))
    assert not rows.incomplete.any()
    assert rows.change.isna().tolist() == [True, True, False]


def test_weeks_are_compared_by_iso_year(local, package, log):
    drawn = local.draw(package, "period_compare", {"date": "day", "time_unit": "week"})
    iso = log.day.dt.isocalendar().astype(str)
    expected = log.groupby(["W" + iso.week, iso.year]).size().reset_index()
    assert_same_rows(frame_of(drawn)[["week", "year", "count"]], expected)


@pytest.mark.parametrize("unit", ["month", "quarter"])
def test_cohorts_equal_pandas(local, package, log, unit):
    drawn = local.draw(package, "cohort", {"subject": "user", "date": "day", "time_unit": unit})
    periods = log.day.dt.to_period(RULES[unit])
    expected = [
        (age, rows.user[periods == period].nunique(), rows.user.nunique())
        for first, rows in log.groupby(periods.groupby(log.user).transform("min"))
        for age, period in enumerate(pd.period_range(first, periods.max()))
    ]
    assert_same_rows(frame_of(drawn).iloc[:, [1, 3, 4]], pd.DataFrame(expected), ordered=True)


def test_a_cohort_counts_those_who_never_came(local):
    tables = {
        "users": "id,joined\n1,2024-01-09\n2,2024-01-20\n",
        "logins": "user_id,day\n1,2023-12-30\n1,2024-02-01\n1,2024-02-02\n",
    }
    package = local.load(tables, {"logins": keys((["user_id"], "users", ["id"]))})
    arguments = {"subject": "id", "date": "logins.day", "start": "joined", "time_unit": "month"}
    drawn = local.draw(package, "cohort", {"table": "users"} | arguments)
    assert list(frame_of(drawn).retention) == [0, 0.5]
    assert "before the month of joined" in notes(drawn)


def test_a_line_is_sorted_only_where_that_keeps_its_meaning(local):
    package = local.load({"t": "day,team,n\n2024-01-01,a,1\n2024-01-02,b,9\n2024-01-03,c,4\n"})
    by_team = local.draw(package, "line", {"x": "team", "value": "n", "sort": "-value"})
    assert list(frame_of(by_team).team) == ["b", "c", "a"]
    backwards = local.draw(package, "line", {"x": "day", "value": "n", "sort": "-label"})
    assert backwards["arguments"]["spec"]["encoding"]["x"]["scale"]["reverse"]
    with pytest.raises(Invalid, match="use a bar chart"):
        local.draw(package, "line", {"x": "day", "value": "n", "sort": "value"})


def test_a_histogram_refuses_a_width_that_gives_too_many_bins(local, demo):
    with pytest.raises(Invalid, match="more than 500 bins"):
        local.draw(demo, "histogram", {"table": "orders", "value": "amount", "width": 0.01})
