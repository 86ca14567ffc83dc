import pytest
from panels import council_matrix, row, vote_matrix
from pytest import approx

from council.audit.independence import audit
from council.audit.independence_records import Independence
from council.contract.seat import Channels
from council.report.audit_summary import summarise_independence
from council.report.plots.independence import plots


@pytest.fixture(scope="module")
def found():
    channels = {"a": Channels(lineage=("sympy", "x")), "b": Channels(lineage=("sympy",))}
    common = ["council", "council.contract.particles.scene", "council.errors"]
    modules = {"a": [*common, "scenes"], "b": [*common, "scenes"], "c": common}
    return audit(council_matrix(), channels, modules)


def test_faults_and_twins_are_audited_apart_and_all_else_is_left_out(found):
    accept, reject = found.false_accept, found.false_reject
    assert (accept.items, reject.items) == (203, 40)
    assert accept.n_eff_interval[0] < 3 / (1 + 2 / 3) < accept.n_eff_interval[1]
    assert reject.n_eff is None and "not estimable" in reject.sentence and "8.8%" in reject.sentence
    assert sum(part.council.total for part in accept.by_difficulty) == 203
    assert (accept.checks.dependence.members, accept.checks.dependence.k) == (5, 3)


def test_channels_stand_beside_the_measured_correlation(found):
    clones, strangers, _ = found.channels
    assert (clones.phi_false_accept, clones.kappa.kappa) == approx((1, 1))
    assert (clones.code, clones.declared.lineage) == (["scenes"], ("sympy",))
    assert (strangers.code, strangers.declared) == ([], Channels())


def test_the_advice_names_the_overlap_and_the_uncovered_family(found):
    overlaps = [line for line in found.advice if "same faults" in line]
    assert len(overlaps) == 1 and overlaps[0].startswith("a and b") and "code" in overlaps[0]
    assert any("Nothing covers" in line and "clamp (0 of 3)" in line for line in found.advice)


def test_it_is_summarised_and_drawn_from_its_json(found):
    stored = Independence.model_validate_json(found.model_dump_json())
    assert stored == found and summarise_independence(stored).sentences[-1] == found.advice[-1]
    assert len({plot.png() for plot in plots(stored)}) == 6


def test_only_a_counted_failure_is_a_catch_and_a_seat_that_does_not_apply_has_no_vote():
    rows = [row(n, {"a": letter, "absent": "N"}) for n, letter in enumerate("FPI-")]
    rows.append(row(9, {"a": "F", "absent": "N"}, truth="correct"))
    found = audit(vote_matrix(rows, {"a": "P", "absent": "N"}), {}, {})
    assert (found.seats, found.false_accept.council.count) == (["a"], 3)
    assert any("weak one" in line and line.endswith("a catches only 1.") for line in found.advice)
    assert "a rejects 1 of 1 correct twins" in found.advice[-1]


@pytest.mark.parametrize("parents", [{"a": "P", "b": "P"}, {"a": "N", "b": "N"}])
@pytest.mark.parametrize("rows", [[], [row(0, {"a": "P", "b": "P"}, error=None)]])
@pytest.mark.filterwarnings("error")
def test_next_to_no_votes_give_no_figure(rows, parents):
    found = audit(vote_matrix(rows, parents), {}, {})
    assert found.false_accept.n_eff is found.false_reject.n_eff is None
    assert "not estimable" in summarise_independence(found).sentences[0]
    assert all(plot.png() for plot in plots(found))
