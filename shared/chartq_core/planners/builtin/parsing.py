"""From a question's items to a reading of it. Each pass takes the items that it can explain."""

import datetime as dt
from collections.abc import Sequence

from chartq_core.planners.builtin.items import Sentence
from chartq_core.planners.builtin.lexicon import Held
from chartq_core.planners.builtin.ordering import read_order
from chartq_core.planners.builtin.ranges import read_ranges
from chartq_core.planners.builtin.reading import Reading
from chartq_core.planners.builtin.terms import read_terms
from chartq_core.planners.builtin.values import read_values
from chartq_core.planners.builtin.wishes import Templates, read_wishes


def parse(
    sentence: Sentence, templates: Templates, today: dt.date, looked_up: Sequence[Held]
) -> Reading:
    reading = Reading()
    read_wishes(sentence, reading, templates)
    read_order(sentence, reading)
    read_ranges(sentence, reading, today)
    read_values(sentence, reading, looked_up)
    read_terms(sentence, reading)
    return reading
