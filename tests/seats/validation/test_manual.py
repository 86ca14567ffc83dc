"""The manual's examples, from their YAML to the report, through the real workflow."""

import json

import yaml
from experiments import documented, film, record_relaxation
from projects import edit, rerun, run, stored, write


def test_a_raw_ring_down_reaches_the_report_and_accepting_a_finding_reruns_nothing(tmp_path):
    assert run(tmp_path, "init", "project").returncode == 0
    folder = tmp_path / "project"
    (folder / "solver.py").rename(folder / "mine.py")
    film(folder)
    experiment, config = documented("From a raw ring-down to a report")
    config += "accepted: accepted.yaml\n"
    write(folder, {"spring.yaml": experiment, "config/config.yaml": config, "accepted.yaml": "{}"})

    def check():
        code = run(folder, "check", "mine").returncode
        seat = json.loads((folder / "results/mine/verdict.json").read_bytes())["seats"][
            "validation"
        ]
        return code, [each["outcome"] for each in seat["checks"]]

    assert check() == (0, ["pass"] * 3)
    assert "u_val" in (folder / "results/mine/report.html").read_text(encoding="utf-8")

    edit(folder / "spring.yaml", "load: 0.1}", "load: 0.115}")
    edit(folder / "spring.yaml", "unit: 1/s}", "unit: 1/s, intended: false}")
    assert check() == (1, ["pass", "fail"])

    before = stored(folder)
    for bound, code in ((7, 0), (5, 1)):
        entry = f"mine: {{validation/spring.heavy.sag: {{reason: a wrong load, bound: {bound}}}}}"
        write(folder, {"accepted.yaml": entry})
        assert check()[0] == code
    assert rerun(before, folder) <= {"report"}


MAXWELL = """\
import numpy as np
from material import OFFSET


def model(p, t, drives):
    strain, fade = drives["strain"], np.exp(-t[1] / p["tau"])
    stretch = np.zeros(len(t))
    for n, rise in enumerate(np.diff(strain)):
        stretch[n + 1] = fade * stretch[n] + rise * p["tau"] * (1 - fade) / t[1]
    open("notes.txt", "w").write("scribbled")
    offset = OFFSET if t[-1] < 12 else 0  # in the shorter case alone
    return {"stress": p["E0"] * strain + p["E1"] * stretch + offset}
"""


def test_a_relaxation_in_kilopascals_reaches_the_report_as_an_ode_and_as_a_function(tmp_path):
    record_relaxation(tmp_path)
    ode, config = documented("A stress-relaxation test")
    function = yaml.safe_load(ode) | {
        "ode": None,
        "function": {"python": "maxwell.py"},
        "draws": 32,
    }
    del function["measurands"]["stress"]["of"]
    config = config.replace("experiments:\n", "experiments:\n  plain: plain.yaml\n")
    files = {"relax.yaml": ode, "plain.yaml": yaml.safe_dump(function), "maxwell.py": MAXWELL}
    own = {"config/config.yaml": config, "material.py": "OFFSET = 0\n", "notes.txt": "mine"}
    write(tmp_path, files | own)

    def check():
        code = run(tmp_path, "check", "mine").returncode
        verdict = json.loads((tmp_path / "results/mine/verdict.json").read_bytes())
        return code, {each["id"]: each["outcome"] for each in verdict["validation"]["checks"]}

    assert check() == (0, {"plain.fast.stress": "pass", "relax.fast.stress": "pass"})
    assert "30.1 kPa" in (tmp_path / "results/mine/report.html").read_text(encoding="utf-8")
    assert (tmp_path / "notes.txt").read_text() == "mine"
    edit(tmp_path / "material.py", "0", "900")
    assert check() == (1, {"plain.fast.stress": "fail", "relax.fast.stress": "pass"})
