import csv
import re
import subprocess
import sys
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from experiments import EXACT, TRUE_ROWS, documented, record_relaxation, run, weighed
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markupsafe import Markup
from verdicts import STORED, VOTING, check, graded, verdict

from council.audit.accepted import Acceptance, review
from council.audit.referee.battery import Assessment, referee_check
from council.contract.check import Curve, Figure
from council.diagnosis.records import Diagnosis, Suspect
from council.report import account, gallery
from council.report.publish import publish
from council.report.render import render
from council.report.sheets import sheets
from council.report.terminal import summarise
from council.report.verdict import Verdict
from council.report.weakest import weakest
from council.seats.validation.experiment import Experiment
from council.seats.validation.result import Validation
from council.transports.load import bundled_card, open_solver
from council.words import percent, printable

FIGURE = Figure(
    caption="Error by step.", x_label="s", y_label="m", curves=[Curve(label="e", x=[1], y=[2])]
)


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def mixed():
    checks = {
        "conservation": [
            check("kept", figures=[FIGURE]),
            check("rest", "fail", cause="a dead zone", figures=[FIGURE], replay={"dt": 1}),
            check("known", "fail"),
            check("ring", "not-applicable"),
            check("energy", "inconclusive"),
        ]
    }
    entries = {"conservation/known": Acceptance(reason="We live with it.", bound=9)}
    return verdict(checks, solver="my solver", accepted=review(entries, checks, date.min))


def test_another_process_writes_the_same_bytes_from_the_verdict_alone(tmp_path):
    publish(Verdict.read(STORED), tmp_path / "a")
    again = (
        "from pathlib import Path; from council.report.publish import Verdict, publish;"
        "publish(Verdict.read(Path('a/verdict.json')), Path('b'))"
    )
    subprocess.run([sys.executable, "-c", again], cwd=tmp_path, check=True)
    first = files(tmp_path / "a")
    assert first == files(tmp_path / "b")
    assert {"report.html", "junit.xml", "summary.md", "tables/checks.csv"} <= first.keys()
    plots = [name for name in first if name.startswith("plots/")]
    assert 10 < len(plots) <= first["report.html"].count(b"<img")


def test_a_brief_report_draws_its_findings_alone(tmp_path):
    publish(mixed(), tmp_path / "whole")
    assert len(list(tmp_path.glob("whole/plots/*"))) == 2
    publish(mixed(), tmp_path, brief=True)
    assert [path.name for path in tmp_path.glob("plots/*")] == ["conservation-rest.png"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for part in ("Check rest ran.", "a dead zone", "Error by step.", "We live with it."):
        assert part in page
    assert "council replay &#39;my solver&#39; conservation/rest" in page


def test_a_pass_below_calibrated_carries_a_banner_and_never_looks_like_a_pass(tmp_path):
    publish(verdict(integrity=graded()), tmp_path / "sound")
    publish(verdict(integrity=graded(**dict.fromkeys(VOTING, "HOLLOW"))), tmp_path / "hollow")
    sound, hollow = (files(tmp_path / name)["report.html"] for name in ("sound", "hollow"))
    assert b'class="outcome pass"' in sound
    assert b"Do not rely on this pass" not in sound
    assert b'class="outcome pass"' not in hollow
    assert b"Do not rely on this pass" in hollow


@pytest.mark.parametrize("outcome", ["pass", "fail"])
def test_the_one_seat_that_holds_the_grade_down_is_named_with_its_reason(tmp_path, capsys, outcome):
    low = "DETECTOR_INADEQUATE"
    found = Assessment("fail", "It catches 2 of 9.", remedy="Tighten it.")
    power = referee_check("validation", "power", low, found)
    made = verdict(
        validation=run(EXACT, spring=weighed(tmp_path / "rows.csv", TRUE_ROWS)).model_copy(
            update={"outcome": outcome, "checks": [check(outcome=outcome)]}
        ),
        integrity=graded(validation=low).model_copy(update={"checks": [power]}),
        mutation=Verdict.read(STORED).power.model_copy(update={"seats": []}),
    )
    assert (made.outcome, made.grade) == (outcome, low)
    publish(made, tmp_path, brief=True)
    summarise(made, tmp_path)
    page, summary = (files(tmp_path)[name].decode() for name in ("report.html", "summary.md"))
    for text in (page, summary, " ".join(capsys.readouterr().out.split())):
        assert (
            "The validation seat falls short: it catches 2 of 9. Each other voting seat caught the "
            "kinds of fault"
        ) in text
        assert ("For the validation seat: Tighten it." in text) == (outcome == "pass")
        assert "The experiments may miss a fault under " in text
    assert ("Do not rely on this pass" in summary) == (outcome == "pass")


def test_seats_that_fall_short_for_one_reason_are_named_together():
    assert weakest(verdict(integrity=graded())).startswith("Each voting seat caught")
    grades = graded(manufactured="HOLLOW", conservation="HOLLOW", metamorphic="UNMEASURED")
    said = weakest(verdict(integrity=grades))
    assert said.startswith("The seats manufactured and conservation fall short. For each, a decoy")
    assert "The metamorphic seat falls short: its power" in said


def test_a_survivor_is_shown_on_its_line_with_the_edit_marked(tmp_path):
    edit = {"file": "mine.py", "line": 7, "text": "v = a < b + c → v = a < b - c"}
    power = Verdict.read(STORED).power
    survivors = [power.survivors[0].model_copy(update=edit)]
    publish(
        verdict(mutation=power.model_copy(update={"survivors": survivors})), tmp_path, brief=True
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.search(r"mine\.py:7.*a &lt; b <mark>\+</mark> c.*a &lt; b <mark>-</mark> c", page)


def test_the_manuals_example_lists_the_findings(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    publish(mixed(), tmp_path / "results" / "dead-zone", brief=True)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "conservation/rest 1.0 m\nconservation/known 1.0 m\n"


def test_junit_has_a_case_for_each_check_with_its_grade():
    root = ElementTree.fromstring(render("junit.xml", verdict=mixed()))
    suite = root.find("testsuite[@name='my solver.conservation']")
    cases = {case.get("name"): case[0] for case in suite.iter("testcase")}
    assert {name: result.tag for name, result in cases.items()} == {
        "kept": "system-out",
        "rest": "failure",
        "known": "system-out",
        "ring": "skipped",
        "energy": "error",
    }
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == [*"5111"]
    assert all("UNMEASURED" in result.get("message", result.text) for result in cases.values())
    assert "council replay 'my solver' conservation/rest" in cases["rest"].text


def test_junit_is_not_green_where_only_agreement_passed():
    made = verdict({seat: [check(outcome="not-applicable")] for seat in VOTING[:3]})
    [error] = ElementTree.fromstring(render("junit.xml", verdict=made)).iter("error")
    assert "agreement with other engines" in error.get("message")


def test_the_terminal_gives_an_experiments_parameters_and_errors(tmp_path, capsys):
    record_relaxation(tmp_path)
    declared = yaml.safe_load(documented("A stress-relaxation test")[0]) | {"draws": 32}
    found = run(open_solver(bundled_card("ode-rk4")), relax=Experiment(**declared).within(tmp_path))
    summarise(verdict().model_copy(update={"validation": found}), tmp_path)
    terminal = " ".join(capsys.readouterr().out.split())
    assert "relax is calibrated to E0 = 20 kPa" in terminal
    assert re.search(r"by E = 0.0\d+ ± .* 0.2 kPa it conforms", terminal)


def test_the_terminal_gives_the_steps_cost_only_where_no_fault_distorts_it(tmp_path, capsys):
    cost = check("step-cost", "not-applicable", reason="reported", message="It is cheap.")
    for made, shown in ((verdict(), True), (mixed(), False)):
        summarise(made.model_copy(update={"probes": [cost]}), tmp_path)
        assert ("It is cheap." in capsys.readouterr().out) == shown


def test_the_summaries_give_findings_changes_and_the_reports_path(tmp_path, capsys):
    publish(mixed(), tmp_path, brief=True, baseline=verdict())
    summarise(mixed(), tmp_path / "report.html", verdict())
    terminal = capsys.readouterr().out
    for text in (terminal, (tmp_path / "summary.md").read_text(encoding="utf-8")):
        for part in ("my solver failed 1 of 7 checks", "a dead zone", "Since version abc"):
            assert part in text
        assert "UNMEASURED" not in text.partition("Since version")[0]
    assert terminal.endswith(f": {tmp_path / 'report.html'}\n")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.sampled_from("<>&\"'`*_[]()|\\!#$=+-@~ \n\r\t\x00\x1b\x85aé")))
@example("</testcase><b>[x](y) =1+1 *a* _b_ &amp;")
def test_a_users_text_stays_text(text):
    made = verdict({"own": [check("c", "fail", message=f"{text}x", cause=text)]}, solver=f"s{text}")
    words = printable(f"{text}x").split()

    [failure] = ElementTree.fromstring(render("junit.xml", verdict=made)).iter("failure")
    assert failure.text.split()[: len(words)] == words

    summary = render("summary.md", verdict=made, baseline=None)
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(summary)
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "code_inline"}
    assert printable(" ".join(f"{text}x".split())) in [child.content for child in inline]

    row = list(csv.DictReader(sheets(made)["checks"].splitlines(keepends=True)))[-1]
    assert row["message"].endswith(printable(f"{text}x"))
    assert not row["message"].lstrip().startswith(tuple("=+-@"))


def test_the_terminal_obeys_no_markup_or_escape(tmp_path, capsys):
    text = "[/bold] :smile: \x1b[2J"
    summarise(verdict({"own": [check("c", "fail", message=text)]}, solver=text), tmp_path)
    printed = capsys.readouterr().out
    assert printed.count("[/bold] :smile: \ufffd[2J") == 3 and "\x1b" not in printed


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1e-5, "<0.1%"), (0.5, "50%"), (0.99999, "99.9%"), (1, "100%")]
)
def test_rounding_never_makes_a_rate_perfect(share, text):
    assert percent(share) == text


def test_a_finding_of_the_self_test_is_plain_in_every_format_and_fails_none(tmp_path):
    probe = check("constant-force", "fail").model_copy(update={"message": "`x` gains <2e-3."})
    publish(verdict(selftest=[probe]), tmp_path, brief=True)
    texts = {name: content.decode() for name, content in files(tmp_path).items()}
    first_screen = texts["report.html"].partition('id="overview"')[2].partition("</section>")[0]
    assert '<code>x</code> gains &lt;<span class="whole">2e-3</span>' in first_screen
    assert "No check failed" not in first_screen
    assert "constant-force" in texts["summary.md"].partition("| Seat")[0]
    junit = ElementTree.fromstring(texts["junit.xml"])
    assert probe.message in junit.find("*[@name='mine.self-test']//skipped").get("message")
    assert junit.find(".//failure") is None


def test_a_seat_that_does_not_vote_has_the_reason_for_its_grade(tmp_path):
    found = verdict()
    weak = found.seats.sensitivity.model_copy(update={"grade": "DETECTOR_INADEQUATE"})
    seats = found.seats.model_copy(update={"sensitivity": weak})
    publish(found.model_copy(update={"seats": seats}), tmp_path, brief=True)
    assert "This seat falls short: it misses" in (tmp_path / "report.html").read_text("utf-8")


def suspect(**fields):
    edit = {"code": "a = b - c", "edit": "-    a = b - c\n+    a = b + <c>"}
    return Suspect(**{"file": "mine.py", "line": 7, "evidence": "all-checks"} | edit | fields)


def told(made, folder, capsys):
    """The page's first screen, the summary and the terminal, each as one line."""
    publish(made, folder, brief=True)
    summarise(made, folder)
    page = (folder / "report.html").read_text("utf-8")
    first_screen = Markup(page.partition('id="overview">')[2].partition("</section>")[0])
    summary = Markup(MarkdownIt().render((folder / "summary.md").read_text("utf-8")))
    return first_screen.striptags(), summary.striptags(), " ".join(capsys.readouterr().out.split())


def test_one_finding_leads_at_its_worst_with_the_line_and_no_untested_cause(tmp_path, capsys):
    worse = check("rest", "fail", measured=0.122, message="It swings by 122 mm.", scene="a fold")
    rest = check("rest", "fail", measured=0.0034, cause="a dead zone", others=[worse])
    made = verdict(
        {"manufactured": [check("limit", "fail", measured=900)], "conservation": [rest]},
        diagnosis=Diagnosis(lead="conservation/rest"),
        suspects=[suspect()],
    )
    assert made.findings()[0][0] == "conservation/rest"
    for text in told(made, tmp_path, capsys):
        for part in ("It swings by 122 mm.", "mine.py:7", "a = b + <c>", "first edit, it passes"):
            assert part in text
        assert "a dead zone" not in text and "Check limit ran" not in text


def test_an_edit_is_not_said_to_mend_what_it_was_never_put_to(tmp_path, capsys):
    made = verdict(
        {"manufactured": [check("limit", "fail")]},
        validation=Validation(outcome="fail", message="", checks=[check("beam", "fail")]),
        diagnosis=Diagnosis(lead="manufactured/limit"),
        suspects=[suspect()],
    )
    for text in told(made, tmp_path, capsys):
        assert "1 of the 2 failed checks pass" in text
        assert "validation/beam may still fail" in text


def test_the_self_tests_findings_are_said_not_to_be_counted(tmp_path, capsys):
    made = verdict(
        {"manufactured": [check("limit", "fail"), check("order", "fail")]},
        selftest=[check("coast", "fail"), check("spring", "fail")],
        diagnosis=Diagnosis(lead="self-test/coast"),
    )
    for text in told(made, tmp_path, capsys):
        assert "failed 2 of" in text and "2 checks failed" in text
        assert "The self-test found this. It is not counted among the checks." in text
    assert account.fault(made).others == ["manufactured/limit", "manufactured/order"]
    assert account.fault(made).probes == ["self-test/spring"]


@pytest.mark.parametrize(
    ("edit", "opening"), [("-a = 1", "Without this line,"), ("+a = 1", "With this added after")]
)
def test_an_edit_of_one_line_says_whether_it_goes_or_comes(edit, opening):
    one = suspect().model_copy(update={"edit": edit})
    made = verdict({"manufactured": [check("limit", "fail")]}, suspects=[one])
    assert account.evidence(made, one).startswith(opening)
    assert "can pass without being the cure" in account.next_steps(made)[0]


@pytest.mark.parametrize("outcome", ["pass", "fail"])
def test_the_cost_of_the_step_is_not_vouched_for_beside_a_finding(outcome):
    cost = check("step-cost", "not-applicable").model_copy(update={"reason": "reported"})
    (sentence,) = verdict({"manufactured": [check("limit", outcome)]}, selftest=[cost]).reported()
    assert ("a fault can distort them" in sentence) == (outcome == "fail")


def test_survivors_are_named_by_file_and_line_in_every_summary(tmp_path, capsys):
    power = Verdict.read(STORED).power
    lines = [{"file": "jacobian.py", "line": line} for line in (9, 4, 9)]
    survivors = [power.survivors[0].model_copy(update=line) for line in lines]
    made = verdict(mutation=power.model_copy(update={"survivors": survivors, "seats": []}))
    for text in told(made, tmp_path, capsys):
        assert "3 planted faults got past them: jacobian.py:4, 9." in text


def test_the_plot_of_a_limit_shows_the_limit_and_what_was_judged():
    errors = Curve(label="error", x=[0.1, 0.01], y=[0.3, 0.3])
    study = Figure(caption="", x_label="s", y_label="error (m)", scale="log", curves=[errors])
    made = verdict({"manufactured": [check("limit", "fail", limit=0.2, figures=[study])]})
    [(_, plot)] = gallery.plots(made, brief=True)
    levels = {line.get_label(): line.get_ydata()[0] for line in plot.figure.axes[0].lines}
    assert levels == {"error": 0.3, "judged: 1 m": 1.0, "its limit: 0.2 m": 0.2}
