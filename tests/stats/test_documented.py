import re
from pathlib import Path


def test_the_example_in_the_manual_runs_and_its_own_assertions_hold():
    page = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "assert" in example
    exec(example, {})
