import pandas as pd
import pytest


def assert_same_rows(actual, expected, ordered=False):
    """Two DataFrames hold the same cells, to 1e-9, whatever their columns are called."""
    wanted = [
        [pytest.approx(v, rel=1e-9, abs=1e-9) if isinstance(v, float) else v for v in row]
        for row in _rows(expected, ordered)
    ]
    assert _rows(actual, ordered) == wanted


def _rows(frame, ordered):
    rows = [[None if pd.isna(v) else v for v in row] for row in frame.astype(object).values]
    return rows if ordered else sorted(rows, key=lambda row: [_rough(value) for value in row])


def _rough(value):
    return f"{value + 0:.7g}" if isinstance(value, int | float) else str(value)
