"""The manual's ring-down, from its YAML to the report, through the real workflow."""

import json

from experiments import documented, film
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
