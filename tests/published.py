"""Worked examples from the literature, which are kept beside the repository."""

import json
from pathlib import Path

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "reference"


def example(name):
    if not (FOLDER / name).is_dir():
        pytest.skip(f"the worked example {name} is not in ../shared/data/reference")
    return pd.read_csv(FOLDER / name / "data.csv")


def assert_reproduces(name, figures, *, except_for=()):
    """Every figure of the example, by its name there, within the example's own tolerance."""
    expected = json.loads((FOLDER / name / "expected.json").read_text())["values"]
    assert {entry["name"] for entry in expected} == {*figures, *except_for}
    for entry in expected:
        if entry["name"] not in except_for:
            wanted = pd.Series(entry["value"])
            tolerance = entry.get("abs_tol", 1e-9 * (1 + wanted.abs()))
            error = (pd.Series(figures[entry["name"]]) - wanted).abs()
            assert (error <= tolerance).all(), (entry, figures[entry["name"]])
