"""Questions, and the calls that they should give. Today is 14 May 2025."""

import pytest

from chartq_core.charts.examples import read_examples
from tests.planners.builtin.notation import written

CHARTS = {
    "a count by group": ("staff", "how many employees by office", "bar(employees) category=Office"),
    "an abbreviation in the schema": (
        "staff",
        "headcount by department",
        "bar(employees) category=Dept",
    ),
    "camel case and two groups": (
        "staff",
        "avg annual salary by dept and gender",
        "bar(employees) aggregate=mean category=Dept color=Gender value=AnnualSalary",
    ),
    "a typo": (
        "staff",
        "median slary by offcie",
        "bar(employees) aggregate=median category=Office value=AnnualSalary",
    ),
    "a synonym": (
        "staff",
        "average pay by sex",
        "bar(employees) aggregate=mean category=Gender value=AnnualSalary",
    ),
    "a measure that is not an amount is averaged": (
        "staff",
        "age by office",
        "bar(employees) aggregate=mean category=Office value=Age",
    ),
    "an aggregate after its column": (
        "staff",
        "salary by office, on average",
        "bar(employees) aggregate=mean category=Office value=AnnualSalary",
    ),
    "one figure": (
        "staff",
        "what is the maximum salary?",
        "kpi(employees) aggregate=max value=AnnualSalary",
    ),
    "distinct values": (
        "staff",
        "how many different offices are there",
        "kpi(employees) aggregate=distinct value=Office",
    ),
    "a number's spread": (
        "staff",
        "salary distribution",
        "histogram(employees) value=AnnualSalary",
    ),
    "a spread by group": (
        "staff",
        "salary distribution by department",
        "distribution(employees) category=Dept value=AnnualSalary",
    ),
    "bins": ("staff", "histogram of age in 12 bins", "histogram(employees) bins=12 value=Age"),
    "a histogram of a category is a bar chart": (
        "staff",
        "histogram of office",
        "bar(employees) category=Office",
    ),
    "two numbers": (
        "staff",
        "salary vs age, coloured by gender",
        "scatter(employees) color=Gender x=Age y=AnnualSalary",
    ),
    "axes said outright": (
        "staff",
        "scatter plot with salary on the x axis and age on the y axis",
        "scatter(employees) x=AnnualSalary y=Age",
    ),
    "two aggregates against each other": (
        "staff",
        "scatter plot of average salary against maximum age for each office",
        "scatter(employees) aggregate=max aggregate_y=mean per=Office x=Age y=AnnualSalary",
    ),
    "a date implied by its verb": (
        "staff",
        "employees hired each year",
        "line(employees) time_unit=year x=HireDate",
    ),
    "shares": ("staff", "share of employees by office", "pie(employees) category=Office"),
    "a yes or no as a share": (
        "staff",
        "what percent of employees are remote?",
        "pie(employees) category=is_remote",
    ),
    "a yes or no as a rate": (
        "staff",
        "remote rate by office",
        "bar(employees) aggregate=mean category=Office value=is_remote",
    ),
    "sorted by value": (
        "staff",
        "bar chart of employees by office, lowest first",
        "bar(employees) category=Office sort=value",
    ),
    "sorted by label": (
        "staff",
        "employees by office in alphabetical order",
        "bar(employees) category=Office sort=label",
    ),
    "sorted by an axis": (
        "staff",
        "employees by office, sort the x axis in descending order",
        "bar(employees) category=Office sort=-label",
    ),
    "a ranking": (
        "staff",
        "which department has the most employees?",
        "bar(employees) category=Dept sort=-value",
    ),
    "a superlative as an aggregate": (
        "staff",
        "highest salary by office",
        "bar(employees) aggregate=max category=Office value=AnnualSalary",
    ),
    "the top of a table": (
        "staff",
        "the 5 oldest employees",
        "bar(employees) aggregate=mean category=FullName other=False sort=-value top=5 value=Age",
    ),
    "both sides of a bound": (
        "staff",
        "average salary for employees over 50 vs under 50",
        "bar(employees) aggregate=mean category=Age grouping={'cuts': [50]} value=AnnualSalary",
    ),
    "a bound against the rest": (
        "staff",
        "average salary for age over 65 vs the rest",
        "bar(employees) aggregate=mean category=Age grouping={'cuts': [66]} value=AnnualSalary",
    ),
    "cuts": (
        "staff",
        "number of employees by age, cut at 30 and 50",
        "bar(employees) category=Age grouping={'cuts': [30, 50]}",
    ),
    "a value against the rest": (
        "staff",
        "average age for London vs the rest",
        "bar(employees) aggregate=mean category=Office grouping={'groups': [{'label': "
        "'London', 'values': ['London']}]} value=Age",
    ),
    "panels and a log scale": (
        "staff",
        "salary vs age, one chart per office, on a log scale",
        "scatter(employees) facet=Office log=True x=Age y=AnnualSalary",
    ),
    "a table": (
        "staff",
        "table of average age by office and gender",
        "summary(employees) aggregate=mean by=['Gender'] category=Office value=Age",
    ),
    "an amount is summed": (
        "bikes",
        "fee by month",
        "line(trips) aggregate=sum time_unit=month value=fee x=started_at",
    ),
    "a trend takes the table's date": (
        "bikes",
        "trend of the fee",
        "line(trips) aggregate=sum time_unit=month value=fee x=started_at",
    ),
    "a cycle": (
        "bikes",
        "trips by day of week",
        "bar(trips) category=started_at time_unit=weekday",
    ),
    "two cycles": (
        "bikes",
        "trips by hour and weekday",
        "heatmap(trips) time_unit=hour_of_day x=started_at y=started_at y_time_unit=weekday",
    ),
    "one of two keys": (
        "bikes",
        "trips by origin district",
        "bar(trips) category=origin_id.district",
    ),
    "a key stands for its label": (
        "bikes",
        "trips by destination",
        "bar(trips) category=destination_id.name",
    ),
    "a running total": (
        "bikes",
        "cumulative fee by quarter",
        "line(trips) aggregate=sum cumulative=True time_unit=quarter value=fee x=started_at",
    ),
    "a rolling mean": (
        "bikes",
        "7 day moving average of the fee",
        "line(trips) aggregate=sum rolling=7 time_unit=day value=fee x=started_at",
    ),
    "two measures": (
        "bikes",
        "total fee and average duration by quarter",
        "combo(trips) aggregate=sum aggregate2=mean time_unit=quarter value=fee "
        "value2=duration_minutes x=started_at",
    ),
    "periods overlaid": (
        "bikes",
        "fee year over year",
        "period_compare(trips) aggregate=sum date=started_at value=fee",
    ),
    "a field of a related table": (
        "shop",
        "total amount by country",
        "bar(orders) aggregate=sum category=customers.country value=amount",
    ),
    "the counted table is the chart's": (
        "shop",
        "number of customers by channel",
        "bar(customers) category=orders.channel",
    ),
    "through a bridge table": (
        "shop",
        "top 3 products by number of orders",
        "bar(orders) category=products.name other=False sort=-value top=3",
    ),
    "rows without a label are listed": (
        "shop",
        "the 5 orders with the highest amount",
        "rows(orders) descending=True limit=5 order_by=amount",
    ),
    "a top within each group": (
        "shop",
        "top 2 products by quantity in each category",
        "summary(items) aggregate=sum by=['products.name'] category=products.category rank=2 "
        "value=quantity",
    ),
    "a list": ("shop", "show me the orders", "rows(orders)"),
    "a template's columns by their names": (
        "shop",
        "survival by plan",
        "survival(customers) duration=months_subscribed event=churned stratifier=plan",
    ),
    "a cube's measure is drawn as stored": (
        "cube",
        "mean stay by ward",
        "bar(stays) category=ward value=mean_stay",
    ),
    "a cube's count": ("cube", "how many stays by outcome", "bar(stays) category=outcome"),
}
CONDITIONS = {
    "a value": ("staff", "only London", "add Office ['London']"),
    "several values": ("staff", "only London or New York", "add Office ['London', 'New York']"),
    "accents and case do not matter": ("staff", "just sao paulo", "add Office ['S\u00e3o Paulo']"),
    "a value that is also a pronoun": ("staff", "only IT", "add Dept ['IT']"),
    "another way to write a value": ("staff", "only women", "add Gender ['F']"),
    "a plural, denied": ("staff", "excluding directors", "add JobTitle not ['Director']"),
    "removing a value excludes it": ("staff", "remove London", "add Office not ['London']"),
    "above is strict": ("staff", "age above 30", "add Age (30..]"),
    "at least is not": ("staff", "salary of at least 50k", "add AnnualSalary [50000..]"),
    "a closed range": ("staff", "age between 30 and 40", "add Age [30..40]"),
    "two bounds": ("staff", "age over 30 and under 40", "add Age (30..40)"),
    "outside two bounds": ("staff", "age under 30 or over 60", "add Age not [30..60]"),
    "an open end after the number": ("staff", "age 65 or older", "add Age [65..]"),
    "missing values": ("staff", "only those with no rating", "add Rating [None]"),
    "a no": ("staff", "only employees who are not remote", "add is_remote [False]"),
    "part of a value": ("staff", 'office contains "york"', "add Office ['New York']"),
    "a year": ("staff", "in 2024", "add HireDate [2024..2024]"),
    "a quarter": ("staff", "only Q2 2023", "add HireDate [2023-04..2023-06]"),
    "months that share a year": (
        "staff",
        "from March to June 2023",
        "add HireDate [2023-03..2023-06]",
    ),
    "a day": ("staff", "since 15 March 2024", "add HireDate [2024-03-15..]"),
    "last month is the calendar's": ("staff", "last month", "add HireDate [2025-04..2025-04]"),
    "the last days end today": (
        "staff",
        "in the last 30 days",
        "add HireDate [2025-04-15..2025-05-14]",
    ),
    "this year so far": ("staff", "year to date", "add HireDate [2025-01-01..2025-05-14]"),
    "a condition with its chart": (
        "staff",
        "employees over 50 by office",
        "add Age (50..]; bar(employees) category=Office",
    ),
    "compared values are drawn apart": (
        "staff",
        "median salary for managers vs analysts",
        "add JobTitle ['Manager', 'Analyst']; bar(employees) aggregate=median "
        "category=JobTitle value=AnnualSalary",
    ),
    "a unit that the column has": (
        "bikes",
        "trips by weekday with duration above 30 minutes",
        "add duration_minutes (30..]; bar(trips) category=started_at time_unit=weekday",
    ),
    "a condition on a child table is scoped": (
        "shop",
        "number of customers who bought Tea by plan",
        "add category ['Tea'] for any of customers; bar(customers) category=plan",
    ),
    "no such row": (
        "shop",
        "customers without refunded orders by plan",
        "add status ['refunded'] for none of customers; bar(customers) category=plan",
    ),
    "no row at all": (
        "shop",
        "customers without orders by plan",
        "add customer_id not [None] for none of customers; bar(customers) category=plan",
    ),
}
CASES = CHARTS | CONDITIONS


@pytest.mark.parametrize(("package", "question", "expected"), CASES.values(), ids=CASES)
def test_question(plan, package, question, expected):
    assert written(plan(package, question)) == expected


def test_every_template_is_reached_by_a_question(local, plan):
    """By one of its own examples, or else by the plainer question given here."""
    plainer = {
        "cohort": "retention of customers by quarter of ordered",
        "funnel": "funnel of visitors by step",
    }
    for name, folder in local.runner.runtime.library.folders.items():
        questions = [example.question for example in read_examples(folder)]
        reached = {
            plan("shop", question)[-1].name for question in [plainer.get(name, ""), *questions]
        }
        assert name in reached
