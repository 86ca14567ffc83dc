"""`council.check`."""

import subprocess
import sys

import numpy as np
import pytest
from projects import QUICK, files_in, write

import council
from council.errors import InputError, SolverError
from council.jobs.files import HOME
from council.report.verdict import Verdict

# What Windows lacks, and the council's own modules that need Linux.
WITHOUT_LINUX = """
import os, sys
for name in (
    "fcntl resource pwd grp termios pty tty psutil snakemake "
    "council.launcher.kernel council.launcher.launch council.launcher.trace"
).split():
    sys.modules[name] = None
for name in "fork setsid killpg getuid geteuid pread pwrite sched_getaffinity".split():
    delattr(os, name)
"""


def heun(problem, times, late=1.0):
    y = [problem.y0]
    for t, h in zip(times, np.diff(times), strict=False):
        k1 = problem.f(t, y[-1])
        k2 = problem.f(t + late * h, y[-1] + h * k1)
        y.append(y[-1] + h / 2 * (k1 + k2))
    return np.array(y)


def test_a_correct_function_passes_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verdict = council.check(heun, domain="ode", order=2)
    assert verdict and verdict.outcome == "pass" and not verdict.findings()
    verdict.require_pass()
    assert repr(verdict).startswith("<heun passed 1")
    assert Verdict.model_validate_json(verdict.model_dump_json()).grade == "UNMEASURED"
    assert "was not set" in verdict.unchecked[-1].text
    assert not list(tmp_path.iterdir())


def test_a_fault_reads_well_in_a_test_and_in_a_notebook():
    def late(problem, times, **options):
        return heun(problem, times, **options)

    late.__name__ = "<late>"
    verdict = council.check(late, domain="ode", order=2, options={"late": 0.0})
    (id, finding), *_ = verdict.findings()
    assert not verdict and id == "manufactured/order-conditions"
    assert finding.message in repr(verdict)
    with pytest.raises(AssertionError, match=r"(?s)Stage 2 is at t.*case found: y' = cos\(2t"):
        verdict.require_pass()
    page = verdict._repr_html_()
    assert "&lt;late&gt; failed" in page and "<late>" not in page and "Stage 2" in page


@pytest.mark.parametrize(
    ("function", "keys", "said"),
    [
        (heun, {"domain": "ode", "ordr": 2}, "did you mean `order`"),
        (heun, {"domain": "sde"}, "choose from particles"),
        (heun, {"python": "a.py"}, "remove `python`"),
        (np.zeros(2), {}, "needs a function"),
    ],
)
def test_bad_input_names_its_remedy(function, keys, said):
    with pytest.raises(InputError, match=said):
        council.check(function, **keys)


def test_a_function_that_raises_gives_its_traceback():
    def broken(scene, dt, steps):
        return np.linalg.inv(np.zeros((2, 2)))

    with pytest.raises(SolverError, match=r"(?s)in broken.*_linalg\.py.*Singular matrix"):
        council.check(broken, order=1, features=["springs"])


def test_it_and_the_tables_need_nothing_that_only_linux_has(tmp_path):
    write(tmp_path, {"grids.csv": "h,value\n1,2\n2,5\n4,17\n"})
    before = files_in(tmp_path)
    script = f"""{WITHOUT_LINUX}
{QUICK.replace("DRAG = 0.0", "DRAG = 0.5")}
import council
verdict = council.check(simulate, order=1, features=["tethers"])
print(verdict, "<svg" in verdict._repr_html_(), sorted(os.listdir()))
from council.cli import main
sys.argv = "council table convergence grids.csv".split()
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "one free node" in done.stdout and f"True {list(before)}" in done.stdout
    assert list(tmp_path.glob("results/plots/grids/*.png"))


def test_the_manuals_example_passes():
    manual = (HOME / "docs/diagnosis.md").read_text("utf-8")
    names = {}
    exec(manual.split("```python\n")[1].split("```")[0], names)
    assert names["verdict"].outcome == "pass"
