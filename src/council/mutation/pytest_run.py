"""One run of the user's pytest tests in this process, with what became of each."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Collection, Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pytest

from council.errors import Runaway
from council.mutation.sources import FileSet

# "broke" is a failure in which the solver raised or was stopped, so that the test judged nothing.
Ending = Literal["passed", "failed", "broke", "skipped"]

_OPTIONS = ("-p", "no:cacheprovider", "--continue-on-collection-errors", "--maxfail=0", "--tb=no")
_SEED = 0  # so that a test that draws random numbers draws the same ones for each mutant
_LONGEST_REASON = 200  # characters; a convention


class Result(NamedTuple):
    ending: Ending
    reason: str = ""
    loops: int = 0


@dataclass
class Session:
    results: dict[str, Result] = field(default_factory=dict)  # by pytest's id
    uncollected: dict[str, str] = field(default_factory=dict)  # why, for each such file
    test_files: list[Path] = field(default_factory=list)
    loops_to_collect: int = 0  # that the solver made before the first test
    finished: bool = False  # False where pytest refused its options or its configuration


@dataclass(eq=False)
class Plugin:
    """`start` hears each test's id as it begins. `loops` gives those made since."""

    solver_files: FileSet
    start: Callable[[str], None]
    loops: Callable[[], int]
    only: Collection[str] | None = None
    session: Session = field(default_factory=Session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        """A worker of pytest-xdist would import the unchanged solver."""
        if hasattr(config.option, "numprocesses"):
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
        return (yield)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """In the order of the files, whatever another plugin has shuffled."""
        items.sort(key=lambda item: (item.location[0], item.location[1] or 0, item.nodeid))
        self.session.test_files = sorted({item.path.resolve() for item in items})
        if self.only is not None:
            items[:] = [item for item in items if item.nodeid in self.only]

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: Any) -> None:
        if isinstance(report, pytest.CollectReport) and call.excinfo:
            error = call.excinfo.value
            self.session.uncollected[report.nodeid] = _reason(error.__cause__ or error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        random.seed(_SEED)
        np.random.seed(_SEED)  # noqa: NPY002
        self.start(item.nodeid)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[Any]
    ) -> Generator[None, Any, Any]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        ending: Ending = "skipped" if report.skipped else "passed"
        if report.failed:
            ending = "broke" if self._is_the_solvers(error) else "failed"
        before = self.session.results.get(item.nodeid)
        if before is None or before.ending == "passed":
            self.session.results[item.nodeid] = Result(ending, _reason(error), self.loops())
        return report

    def pytest_sessionfinish(self) -> None:
        self.session.finished = True

    def _is_the_solvers(self, error: BaseException | None) -> bool:
        """Whether it was raised within the solver. numba's code leaves no frame of its own."""
        while error:
            frames = error.__traceback__
            while frames:
                if frames.tb_frame.f_code.co_filename in self.solver_files:
                    return True
                frames = frames.tb_next
            if isinstance(error, Runaway):
                return True
            error = error.__cause__
        return False


def run_pytest(paths: Sequence[str], plugin: Plugin) -> Session:
    """As `python -m pytest` in the project would."""
    sys.path.insert(0, str(Path.cwd()))
    pytest.main([*_OPTIONS, "--", *paths], plugins=[plugin])
    return plugin.session


def _reason(error: BaseException | None) -> str:
    if error is None:
        return ""
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"[:_LONGEST_REASON]
