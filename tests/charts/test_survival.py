"""Survival in each input form, against lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test

from chartq_core.errors import Invalid
from tests.support.comparing import assert_same_rows
from tests.support.local import frame_of, keys
from tests.support.pictures import texts

PLAIN = {"table": "people", "duration": "days", "event": "died"}
BY_ARM = PLAIN | {"stratifier": "arm"}
CURVE = ["time", "survival", "lower", "upper", "at_risk"]
TO_PEOPLE = keys((["person"], "people", ["id"]))


def cohort(seed, size=None):
    """Many ties, events at time zero, and strata that die out or have no event."""
    rng = np.random.default_rng(seed)
    size = size or int(rng.integers(8, 150))
    arm = rng.integers(0, rng.integers(2, 8), size)
    days = np.floor(rng.exponential(rng.choice([3, 40]) * (1 + arm)))
    died = rng.random(size) < rng.choice([0, 0.5, 0.8, 1], 8)[arm]
    died[0] = True
    arms = [f"arm {'abcdefgh'[a]}" for a in arm]
    return pd.DataFrame({"id": range(size), "days": days, "died": died.astype(int), "arm": arms})


def kaplan_meier(people):
    curves = []
    for arm, own in people.groupby("arm"):
        fit = KaplanMeierFitter().fit(own.days, own.died)
        parts = [fit.survival_function_, fit.confidence_interval_, fit.event_table.at_risk]
        curve = pd.concat(parts, axis=1).reset_index().set_axis(CURVE, axis=1)
        curves.append(curve.assign(stratum=arm))
    return pd.concat(curves)


def assert_matches(outcome, people):
    assert_same_rows(frame_of(outcome)[[*CURVE, "stratum"]], kaplan_meier(people))
    assert_log_rank(outcome, people)


def assert_log_rank(outcome, people):
    expected = multivariate_logrank_test(people.days, people.arm, people.died).p_value
    assert float(notes(outcome).split("p = ")[1].split()[0][:-1]) == pytest.approx(expected, 1e-9)


def notes(outcome):
    return " ".join(outcome["arguments"]["notes"])


@pytest.mark.parametrize("seed", range(20))
def test_curves_bands_and_the_test_equal_lifelines(local, seed):
    people = cohort(seed)
    assert_matches(local.draw(local.load({"people": people}), "survival", BY_ARM), people)


@pytest.mark.parametrize("seed", range(4))
def test_a_horizon_censors_whoever_outlasts_it(local, seed):
    people = cohort(seed, 120)
    horizon = float(people.days.median())
    drawn = local.draw(local.load({"people": people}), "survival", BY_ARM | {"horizon": horizon})
    cut = people.assign(
        days=people.days.clip(upper=horizon), died=people.died * (people.days <= horizon)
    )
    assert_matches(drawn, cut)
    assert frame_of(drawn).censored.sum() == ((people.died == 0) & (people.days <= horizon)).sum()


def test_the_picture_gives_each_stratum_its_figures(local):
    people = "days,died,arm\n1,1,a\n2,1,a\n3,1,a\n4,0,a\n5,0,b\n900,0,b\n"
    drawn = local.draw(local.load({"people": people}), "survival", BY_ARM)
    flat = frame_of(drawn).query("stratum == 'b'")
    assert list(flat.time) == [0, 5, 900]
    assert set(flat.survival) == {1}
    written = texts(drawn["arguments"]["spec"])
    assert {"an = 4, median 2", "bn = 2, median not reached"} <= set(written)
    assert any("log-rank p = 0." in text for text in written)


def test_the_endpoint_changes_only_the_title(local):
    package = local.load({"people": cohort(1)})
    usual = local.draw(package, "survival", BY_ARM)
    named = local.draw(package, "survival", BY_ARM | {"endpoint": "Relapse"})
    assert named["arguments"]["title"] == "Relapse by arm"
    assert named["arguments"]["query"] == usual["arguments"]["query"]
    assert named["meta"]["tweakable_params"] == usual["meta"]["tweakable_params"]


def test_any_status_but_the_named_ones_is_censored(local):
    people = cohort(2, 60)
    others = np.resize(["alive", "lost", None], len(people))
    package = local.load({"people": people.assign(died=np.where(people.died, "dead", others))})
    assert_matches(local.draw(package, "survival", BY_ARM | {"event_values": ["dead"]}), people)
    with pytest.raises(Invalid, match=r"event_values.*alive"):
        local.draw(package, "survival", BY_ARM)


def test_unusable_subjects_are_counted_in_the_notes(local):
    people = cohort(3, 60)
    odd = pd.DataFrame({"days": [None, -1, -2, 4], "died": [1, 1, 0, None], "arm": "arm a"})
    drawn = local.draw(local.load({"people": pd.concat([people, odd])}), "survival", BY_ARM)
    assert_matches(drawn, people)
    for text in ("1 subject with no days", "2 subjects with a negative", "1 subject with an unk"):
        assert text in notes(drawn)


def test_columns_may_have_the_names_of_the_results(local):
    people = cohort(4)
    names = {"days": "survival", "died": "stratum", "arm": "time"}
    arguments = {key: names.get(value, value) for key, value in BY_ARM.items()}
    package = local.load({"people": people.rename(columns=names)})
    assert_matches(local.draw(package, "survival", arguments), people)


def test_counts_in_a_cube_stand_for_subjects(local):
    people = cohort(5, 140)
    splits = (["days", "died", "arm"], ["days", "died"], ["arm"])
    cells = pd.concat(people.groupby(by).size().reset_index(name="n") for by in splits)
    cube = {"udi:cube": True, "udi:dimensions": splits[0], "udi:measures": ["n"]}
    package = local.load({"people": cells}, {"people": cube})
    assert_matches(local.draw(package, "survival", BY_ARM), people)
    whole = frame_of(local.draw(package, "survival", PLAIN))
    assert_same_rows(whole[CURVE], kaplan_meier(people.assign(arm=""))[CURVE])


@pytest.mark.parametrize("dated", [False, True])
def test_an_event_log_with_a_last_seen_table(local, dated):
    people = cohort(6, 80)
    start = people.id * 3
    dead, alive = people[people.died == 1], people[people.died == 0]

    def moments(days):
        return pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D") if dated else days

    def rows(who, kind, days):
        return pd.DataFrame(
            {"person": who.id, "kind": kind, "at": moments(start[who.index] + days)}
        )

    # Half of the living are last seen in the log, and the other half in the visits.
    log = [
        rows(people, "screened", -9),
        rows(people, "diagnosed", 0),
        rows(dead, "died", dead.days),
        rows(dead, "died", dead.days + 5),
        rows(alive, "treated", alive.days[::2]).dropna(),
        pd.DataFrame({"person": [999], "kind": "died", "at": moments(pd.Series([4]))}),
    ]
    visits = [rows(alive, "", alive.days[1::2]).dropna(), rows(people, "", -1)]
    tables = {"people": people[["id", "arm"]], "log": pd.concat(log), "visits": pd.concat(visits)}
    package = local.load(tables, {"log": TO_PEOPLE, "visits": TO_PEOPLE})
    arguments = {
        **{"table": "log", "time": "at", "event": "kind", "stratifier": "people.arm"},
        **{"start_values": ["diagnosed"], "event_values": ["died"], "last_seen": "visits.at"},
    }
    drawn = local.draw(package, "survival", arguments)
    assert_matches(drawn, people.assign(days=people.days / (365.25 if dated else 1)))
    assert "1 subject with no dated start" in notes(drawn)


@pytest.mark.parametrize("seed", range(3))
def test_a_subject_with_several_drugs_is_in_one_curve(local, seed):
    people, rng = cohort(seed, 90), np.random.default_rng(seed)
    drugs = pd.DataFrame({"person": rng.choice(people.id, 120), "drug": rng.choice([*"xyz"], 120)})
    taken = [set(drugs.drug[drugs.person == person]) for person in people.id]
    related = local.load({"people": people, "drugs": drugs}, {"drugs": TO_PEOPLE})
    flat = local.load({"people": people.merge(drugs, "left", left_on="id", right_on="person")})
    groups = {"groups": [{"label": "Y", "values": ["y"]}, {"label": "X", "values": ["x"]}]}
    first = ["Y" if "y" in own else "X" if "x" in own else "Other" for own in taken]
    alone = ["(several)" if len(own) > 1 else min(own, default="(missing)") for own in taken]
    for package, arguments in (
        (related, PLAIN | {"stratifier": "drugs.drug"}),
        (flat, PLAIN | {"stratifier": "drug", "subject": "id"}),
    ):
        assert_matches(local.draw(package, "survival", arguments), people.assign(arm=alone))
        grouped = local.draw(package, "survival", arguments | {"grouping": groups})
        assert_matches(grouped, people.assign(arm=first))
    present = ["With drugs" if own else "Without drugs" for own in taken]
    drawn = local.draw(related, "survival", PLAIN | {"stratifier": "drugs"})
    assert_matches(drawn, people.assign(arm=present))


def test_many_times_are_thinned_to_true_values(local):
    people = cohort(7, 12_000)
    people["days"] += np.random.default_rng(7).random(len(people)).round(6)
    drawn = local.draw(local.load({"people": people}), "survival", BY_ARM)
    rows, every = frame_of(drawn), kaplan_meier(people).round({"time": 6})
    kept = rows[["time", "stratum"]].round(6).merge(every)
    assert len(rows) <= 4000
    assert_same_rows(rows[[*CURVE, "stratum"]], kept[[*CURVE, "stratum"]], ordered=True)
    assert rows.events.sum() + rows.censored.sum() == len(people)
    medians = [t[t.survival <= 0.5].groupby("stratum").time.min().round(6) for t in (rows, every)]
    assert medians[0].to_dict() == medians[1].to_dict() != {}
    assert "drawn at fewer" in notes(drawn)
    assert_log_rank(drawn, people)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stratifier": "age"}, "must be cut"),
        ({"stratifier": "town"}, "more than 10 strata"),
        ({"event": "age"}, "not a 0/1 or boolean"),
        ({"event": "arm", "event_values": ["arm q"]}, "arm a"),
        ({"time": "age"}, "either duration and event"),
        ({"horizon": 0}, "greater than 0"),
    ],
)
def test_what_cannot_be_right_is_refused(local, change, message):
    people = cohort(8, 60)
    people = people.assign(age=people.id + 20, town=np.resize([*"abcdefghijk"], 60))
    with pytest.raises(Invalid, match=message):
        local.draw(local.load({"people": people}), "survival", PLAIN | change)


def test_an_event_in_a_related_table_leaves_each_subject_one(local):
    people = cohort(4, size=60)
    deaths = people[people.died == 1].assign(kind="death")
    visits = pd.concat([people[::2], people[::3]]).assign(kind="visit")
    log = pd.concat([deaths, visits])[["id", "kind", "days"]].rename(columns={"id": "person"})
    package = local.load({"people": people, "log": log}, {"log": TO_PEOPLE})
    related = BY_ARM | {"event": "log.kind", "event_values": ["death"]}
    assert_matches(local.draw(package, "survival", related), people)
    with pytest.raises(Invalid, match="describes a subject"):
        local.draw(package, "survival", {"table": "log", "time": "days", "event": "people.died"})
