"""Read a column as numbers, deciding its decimal mark."""

from chartq_acquisition.columns import numbers
from chartq_acquisition.columns.readings import Habits, Reading, Unfit, Written
from chartq_acquisition.columns.survey import Survey
from chartq_acquisition.drafts import option
from chartq_core.contracts.packages import DecimalMark
from chartq_core.errors import Invalid, listing, quoted
from chartq_core.sql.trees import sql

NUMERIC = {*numbers.KINDS, "whole"}
_AMBIGUOUS = {"point_or_group", "comma_or_group"}
_PROOF: dict[DecimalMark, set[str]] = {
    "point": {"point", "whole", "comma_groups"},
    "comma": {"comma", "point_groups"},
}
_FRACTION = "CAST($text AS DOUBLE) % 1 <> 0 OR abs(CAST($text AS DOUBLE)) >= 2 ^ 63"
_PADDED = r"regexp_matches($text, '\.\d\d0')"
_POINT_CURRENCIES = {"$", "US$", "£", "¥", "￥", "₹", "₩", "USD", "GBP", "JPY", "INR"}


def as_number(column: Written, habits: Habits) -> Reading:
    survey, wanted = column.survey, column.declared.type
    allowed = (
        NUMERIC | ({"padded"} if wanted else set()) | ({"huge"} if wanted == "number" else set())
    )
    if others := survey.of(survey.kinds - allowed):
        raise Unfit(f"holds {quoted(others[0].example)}")
    units = sorted({seen.detail for seen in survey.of(allowed)} - {""})
    if len(units) > 1 and not column.declared.insisted:
        raise Unfit(f"mixes the units {listing(units)}")
    bare = [seen for seen in survey.of({"point", "comma"}) if not seen.detail]
    if units == ["%"] and any(seen.example.lstrip("-")[:2] in ("0.", "0,") for seen in bare):
        raise Unfit("mixes percentages with fractions")

    proven = proven_marks(survey)
    mark = _decimal_mark(column, habits, proven, units)
    text, notes = column.text, []
    if survey.styled or mark == "comma":
        text = numbers.standard(text, mark, mixed=bool(set(proven) - {mark}))
        notes += _how(survey, mark, proven, units)
    fractional = survey.kinds & {"point", "comma", "huge", f"{mark}_or_group"}
    if wanted == "integer" and fractional and habits.any_row(sql(_FRACTION, text=text)):
        raise Unfit(f"holds decimals, such as {quoted(survey.of(fractional)[0].example)}")
    if wanted == "number" or (fractional and not wanted):
        if survey.kinds & {"long", "huge"}:
            notes.append("has numbers of more than 15 digits, which were rounded.")
        # Adding zero turns -0 into 0.
        return Reading(sql("CAST($text AS DOUBLE) + 0", text=text), notes)
    return Reading(sql("CAST($text AS BIGINT)", text=text), notes)


def proven_marks(survey: Survey) -> list[DecimalMark]:
    """The decimal marks that some value can only be read with."""
    return [mark for mark, kinds in _PROOF.items() if survey.kinds & kinds]


def _decimal_mark(
    column: Written, habits: Habits, proven: list[DecimalMark], units: list[str]
) -> DecimalMark:
    unclear = column.survey.of(_AMBIGUOUS)
    if not unclear:
        return proven[0] if proven else "point"
    if column.declared.decimal:
        return column.declared.decimal
    if len(proven) == 1:
        return proven[0]
    kinds = {seen.kind for seen in unclear}
    if kinds == {"point_or_group"} and habits.origin == "program" and not column.survey.styled:
        return "point"
    if mark := habits.options.decimal or (None if proven else _customary(column, habits, units)):
        return mark
    raise Invalid(
        "ambiguous_number",
        f"Column {quoted(column.name)} is ambiguous: in {quoted(unclear[0].example)} the mark may "
        "set off decimals or thousands, and no other value settles it. Name the decimal mark "
        f"with {option('decimal', 'point')} or {option('decimal', 'comma')}.",
    )


def _customary(column: Written, habits: Habits, units: list[str]) -> DecimalMark | None:
    """What the other columns, the separator or the currency say about values like 1.250."""
    kinds = column.survey.kinds & _AMBIGUOUS
    points = kinds == {"point_or_group"}
    if habits.decimals:
        # In a comma-separated file, a quoted "1,2" may be a list, and proves little.
        disputed = points and habits.origin == "commas" and "comma" in habits.decimals
        return None if disputed or len(habits.decimals) > 1 else min(habits.decimals)
    usual = habits.origin == "commas" or (points and habits.origin != "semicolons")
    if points and habits.origin == "other" and "integer" in column.survey.kinds:
        # Whoever pads decimals to write 1.250 also writes 980.000, not 980.
        usual = usual and not habits.any_row(sql(_PADDED, text=column.text))
    euros = bool({"€", "EUR"}.intersection(units))
    settled = _POINT_CURRENCIES.intersection(units) or (usual and not euros)
    return "point" if settled and len(kinds) == 1 else None


def _how(
    survey: Survey, mark: DecimalMark, proven: list[DecimalMark], units: list[str]
) -> list[str]:
    plain = {"integer", "long"}
    if not units and survey.kinds <= plain and all(s.example.isdigit() for s in survey.of(plain)):
        return []
    marks = "points and commas" if len(proven) > 1 else f"{mark}s"
    note = f"was read as numbers with decimal {marks}"
    if grouped := survey.of(_AMBIGUOUS - {f"{mark}_or_group"}):
        note += f", taking the mark in {quoted(grouped[0].example)} to set off thousands"
    if units:
        note += f", without the unit {listing(units)}" + (" (12% is 12)" if "%" in units else "")
    return [f"{note}."]
