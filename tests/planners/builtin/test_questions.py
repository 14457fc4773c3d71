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
    "a bin width": (
        "staff",
        "histogram of salary with bins of 20k",
        "histogram(employees) value=AnnualSalary width=20000",
    ),
    "a number with a unit is a width": (
        "staff",
        "histogram of age in 10 year bins",
        "histogram(employees) value=Age width=10",
    ),
    "bands of a number": (
        "staff",
        "employees by salary band",
        "bar(employees) category=AnnualSalary grouping={'cuts': [40000, 60000, 80000, "
        "100000, 120000, 140000, 160000, 180000]}",
    ),
    "per row is a mean": (
        "bikes",
        "fee per trip by weekday",
        "bar(trips) aggregate=mean category=started_at time_unit=weekday value=fee",
    ),
    "a plural key is counted": (
        "shop",
        "visitors by device",
        "bar(visits) aggregate=distinct category=device value=visitor_id",
    ),
    "unique values": (
        "shop",
        "unique visitors per week",
        "line(visits) aggregate=distinct time_unit=week value=visitor_id x=seen",
    ),
    "the rate of a value": (
        "shop",
        "refund rate by channel",
        "bar(orders) category=channel color=status layout=percent",
    ),
    "a share before its word": (
        "shop",
        "web share of orders by status",
        "bar(orders) category=status color=channel layout=percent",
    ),
    "the share of a denial": (
        "shop",
        "percentage of orders not refunded by channel",
        "bar(orders) category=channel color=status layout=percent",
    ),
    "the share of a range": (
        "staff",
        "what proportion of employees are over 60",
        "pie(employees) category=Age grouping={'cuts': [61]}",
    ),
    "both answers of a flag": (
        "staff",
        "average age of remote vs non-remote",
        "bar(employees) aggregate=mean category=is_remote value=Age",
    ),
    "with and without": (
        "staff",
        "average age with and without remote",
        "bar(employees) aggregate=mean category=is_remote value=Age",
    ),
    "a count beside a measure": (
        "bikes",
        "trips and average fee by quarter",
        "combo(trips) aggregate2=mean time_unit=quarter value2=fee x=started_at",
    ),
    "a verb as the measure": (
        "staff",
        "which office pays the most",
        "bar(employees) aggregate=mean category=Office sort=-value value=AnnualSalary",
    ),
    "a period is ranked by its total": (
        "bikes",
        "which day had the highest fee",
        "bar(trips) aggregate=sum category=started_at other=False sort=-value "
        "time_unit=day top=10 value=fee",
    ),
    "a measure before what is ranked": (
        "shop",
        "the 2 best selling products in each category",
        "summary(items) aggregate=sum by=['products.name'] category=products.category "
        "rank=2 value=quantity",
    ),
    "the table's date": ("shop", "earliest order date", "kpi(orders) aggregate=min value=ordered"),
    "a waterfall adds up": (
        "shop",
        "waterfall of euros by entry",
        "waterfall(ledger) aggregate=sum category=entry value=euros",
    ),
    "a slip inside a phrase": (
        "staff",
        "number fo employees by office",
        "bar(employees) category=Office",
    ),
    "a line in reverse": (
        "bikes",
        "line chart of fee by year, x axis descending",
        "line(trips) aggregate=sum sort=-label time_unit=year value=fee x=started_at",
    ),
    "the number that sorts comes first": (
        "staff",
        "average salary and average age by dept, sorted by age",
        "combo(employees) aggregate=mean aggregate2=mean sort=-value "
        "value=Age value2=AnnualSalary x=Dept",
    ),
    "a key is not counted within its own row": (
        "bikes",
        "number of origin ids by origin name",
        "bar(trips) category=origin_id.name",
    ),
    "a frequency is a spread": (
        "staff",
        "salary frequency",
        "histogram(employees) value=AnnualSalary",
    ),
    "an effect is a relation": (
        "staff",
        "does age influence salary?",
        "scatter(employees) x=Age y=AnnualSalary",
    ),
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
    "a plural table is no part of a name": (
        "shop",
        "number of customers aged 30-40 by plan",
        "add age [30..40]; bar(customers) category=plan",
    ),
    "an exception keeps its group": (
        "staff",
        "average salary by dept for all but IT",
        "add Dept not ['IT']; bar(employees) aggregate=mean category=Dept value=AnnualSalary",
    ),
    "an exception reaches past and": (
        "staff",
        "headcount excluding London and employees over 60",
        "add Age not (60..]; add Office not ['London']; kpi(employees)",
    ),
    "the whole of a share": (
        "staff",
        "what percentage of managers are women",
        "add JobTitle ['Manager']; pie(employees) category=Gender",
    ),
    "an agent is no group": (
        "shop",
        "how many orders were placed by customers from France",
        "add country ['France']; kpi(orders)",
    ),
    "a denial reaches past a preposition": (
        "staff",
        "employees not assigned to London by dept",
        "add Office not ['London']; bar(employees) category=Dept",
    ),
    "a decade of ages": ("staff", "only employees in their 30s", "add Age [30..39]"),
    "a unit picks its column": (
        "bikes",
        "only trips shorter than 10 minutes",
        "add duration_minutes [..10)",
    ),
    "over a period is during it": (
        "bikes",
        "fee over the last year",
        "add started_at [2024..2024]; kpi(trips) aggregate=sum value=fee",
    ),
    "the past year ends today": (
        "staff",
        "only the past year",
        "add HireDate [2024-05-15..2025-05-14]",
    ),
    "months ago": ("staff", "only 3 months ago", "add HireDate [2025-02..2025-02]"),
    "a half": ("staff", "only the first half of 2024", "add HireDate [2024-01..2024-06]"),
    "a month of last year": ("staff", "only March last year", "add HireDate [2024-03..2024-03]"),
    "a month takes the question's year": (
        "staff",
        "only 2023 but not in March",
        "add HireDate [2023..2023]; add HireDate not [2023-03..2023-03]",
    ),
    "quarters compared": (
        "bikes",
        "fee in Q1 vs Q2 2024",
        "add started_at ['2024-01', '2024-02', '2024-03', '2024-04', '2024-05', "
        "'2024-06']; line(trips) aggregate=sum time_unit=quarter value=fee x=started_at",
    ),
    "never": (
        "shop",
        "how many customers never ordered",
        "add customer_id not [None] for none of customers; kpi(customers)",
    ),
    "any but": ("staff", "headcount in any dept but IT", "add Dept not ['IT']; kpi(employees)"),
    "having a value": (
        "staff",
        "employees with a rating by office",
        "add Rating not [None]; bar(employees) category=Office",
    ),
    "a date as a participle": (
        "shop",
        "number of ordered products by category",
        "add ordered not [None] for any of products; bar(products) category=category",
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
