from functools import cache

import pytest

from council.jobs.inputs import syntax

PARSE = cache(syntax.parse)


@pytest.fixture(autouse=True)
def _read_the_package_once(monkeypatch):
    """Each new project would parse the council's code again."""
    monkeypatch.setattr(syntax, "parse", PARSE)
