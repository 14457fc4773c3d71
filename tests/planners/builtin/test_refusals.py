"""Wrong is worse than silent: what is not understood is named, and nothing is drawn."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartq_core.planners import tools
from tests.planners.builtin.conftest import ROUTING

UNEXPLAINED = {
    "an unknown value": ("shop", "total amount in Atlantis", "Atlantis"),
    "an unknown group that starts like a column": ("shop", "amount by planet", "planet"),
    "a real word one letter from a column": ("shop", "customers by county", "county"),
    "an unknown measure": ("staff", "average bonus by office", "bonus"),
    "an unknown modifier": ("shop", "average discounted amount by channel", "discounted"),
    "an unknown condition": ("staff", "how many employees resigned by office", "resigned"),
    "a plain word as the group": ("staff", "average salary by level", "level"),
    "a plain word as a second group": ("staff", "salary by office and category", "category"),
    "a plain word as the measure": ("staff", "calls by office", "calls"),
    "a calculation": ("shop", "growth rate of amount by month", "growth rate"),
    "a forecast": ("shop", "forecast the amount by month", "forecast"),
    "a ratio": ("staff", "salary divided by age", "divide by"),
    "a test against an aggregate": ("staff", "salaries above average", "above"),
    "a test of a group": ("shop", "customers with more than 5 orders", "more than 5 orders"),
    "a test of a total": ("shop", "countries where total amount is above 100", "total amount"),
    "a mean of counts": ("shop", "average number of orders per day", "average number of orders"),
    "a mean of sums": ("bikes", "average daily fee", "average daily fee"),
    "either of two columns": ("staff", "average salary in Finance or London", "or"),
    "a stray number": ("staff", "average salary by office 17", "17"),
    "a stray negation": ("staff", "average salary not by office", "not"),
    "another unit": ("bikes", "trips with duration above 2 hours", "hours"),
    "a top with nothing to rank by": ("staff", "top 5 employees", "nothing to rank by"),
    "a chart that the fields do not fit": ("staff", "scatter plot of office", "scatter plot"),
    "raw rows from a cube": ("cube", "box plot of mean stay", "box plot"),
    "another language": ("shop", "¿cuántos pedidos hay?", "cuántos pedidos hay"),
    "no words": ("shop", "😀 ?!", "nothing"),
    "too many words": ("shop", "total amount by channel " * 800, "too long"),
    "an unknown verb": ("shop", "how many orders each customer has disputed", "disputed"),
    "a verb that keeps some rows": ("shop", "customers who stayed by plan", "stayed"),
    "a plain word as an adjective": ("shop", "registered customers by plan", "registered"),
    "a number as an adjective": ("shop", "priced products by category", "priced"),
    "the size of a change": ("shop", "how much did the amount increase in 2024", "increase"),
    "a quotient by a key": ("shop", "amount per customer by country", "per customer"),
    "a quotient by a number": ("bikes", "fee per duration by weekday", "divide by"),
    "a total for each subject": ("shop", "customers who spent over 500", "spent over 500"),
    "the greatest of sums": ("bikes", "max daily fee", "max daily fee"),
    "a unit that the column does not give": (
        "staff",
        "employees with a rating over 2 weeks",
        "weeks",
    ),
    "two rankings": ("staff", "salary by dept, top 2 and bottom 2", "bottom"),
    "a ranking by a share": ("staff", "which dept has the highest percentage of women", "share"),
    "a ranking by an unknown verb": ("staff", "which office grows the most", "grows"),
    "a ranking by a plain verb": ("staff", "which office spends the most", "spends the most"),
    "the data's last period": ("staff", "top 3 offices by salary in the latest year", "latest"),
    "a period within a period": ("bikes", "fee in the last week of March 2024", "last"),
    "an overall figure beside groups": (
        "staff",
        "average salary by dept vs the overall average",
        "overall",
    ),
    "a negation of unclear reach": ("staff", "salary without London and managers", "without"),
    "a count of ones": (
        "staff",
        "bar chart of the number of employees by full name",
        "every count",
    ),
    "a table out of reach": ("shop", "total amount of tasks by channel", "tasks"),
    "a sort key that could be either": ("staff", "salary by office, sorted by the bars", "labels"),
    "a column that no chart shows": ("staff", "remove gender", "gender"),
    "rows compared with rows": ("staff", "employees with higher salary than managers", "than"),
    "the same as another row": ("staff", "employees in the same office as directors", "same"),
    "a value as a test of a group": (
        "staff",
        "headcount for each dept that has a director",
        "tests a group",
    ),
    "a count of ranked rows": (
        "staff",
        "the dept of the 3 oldest employees and their count",
        "two steps",
    ),
    "a sort by a column that is not shown": (
        "shop",
        "bar chart of price by name, sorted by category",
        "sort",
    ),
    "a word about drawing as the group": ("staff", "average salary by style", "style"),
    "a named column out of reach": ("shop", "total amount by visitor id", "visitor id"),
}


@pytest.mark.parametrize(("package", "question", "part"), UNEXPLAINED.values(), ids=UNEXPLAINED)
def test_a_refusal_names_the_part(plan, package, question, part):
    (call,) = plan(package, question)
    assert call.name == "Rebuff"
    assert part in call.arguments["message"]
    assert "CHARTQ_MODEL" in call.arguments["message"]


AMBIGUOUS = {
    "part of two names": ("average temp by month", {"start_temp", "end_temp"}),
    "two keys to one table": (
        "trips by district",
        {"origin_id.district", "destination_id.district"},
    ),
    "an aggregate of nothing": (
        "average by month",
        {"duration_minutes", "start_temp", "end_temp", "fee"},
    ),
}


@pytest.mark.parametrize(("question", "fields"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_a_tie_is_a_question(plan, question, fields):
    (call,) = plan("bikes", question)
    assert call.name == "ClarifyVariable"
    (variable,) = call.arguments["ambiguous_variables"]
    assert {candidate["field_name"] for candidate in variable["candidates"]} == fields


def test_only_what_is_offered_is_called(plan, brief):
    offered = [t for t in brief("staff", "x").templates if t.name != "pie"]
    assert plan("staff", "pie chart of office", templates=tuple(offered))[0].name == "Rebuff"
    assert plan("staff", "only London", tools=(tools.Rebuff,))[0].name == "Rebuff"


def test_a_complaint_offers_a_report_only_where_reports_are_kept(plan):
    assert plan("shop", "that's wrong")[0].name == "Rebuff"
    reporting = (*ROUTING, tools.OfferIssueReport)
    assert plan("shop", "that's wrong", tools=reporting)[0].name == "OfferIssueReport"


def test_no_jumble_of_known_words_raises(local, plan):
    phrases = local.runner.runtime.planner.vocabulary.phrases
    data = ["orders", "amount", "channel", "web", "Tea", "ordered", "age", "churned", "products"]
    glue = [
        "by",
        "and",
        "or",
        "of",
        "not",
        ",",
        "5",
        "0",
        "-2.5",
        "2024",
        "2024-13-45",
        '"',
        "9" * 50,
    ]
    pools = (sorted(" ".join(words) for words in phrases), data, glue)
    word = st.one_of(*map(st.sampled_from, pools), st.text(max_size=4))
    last = ("bar", {"table": "orders", "category": "channel", "value": "amount"})

    @settings(max_examples=400, deadline=None, derandomize=True, database=None)
    @given(st.lists(word, min_size=1, max_size=8), st.sampled_from([None, last]))
    def check(words, after):
        assert plan("shop", " ".join(words), after)

    check()
