import os
import shutil
from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
import yaml
import zoo
from adapters import motions

from council.audit.referee.claimed import ALL_LARGE
from council.contract.check import Check
from council.contract.examine import examine
from council.contract.particles.card import ParticleCard
from council.contract.seat import Run, Trial
from council.domains.particles.probes import batches
from council.domains.particles.seats import conservation, differential, manufactured, metamorphic
from council.mutation.fresh import fresh_draw
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.parent import in_session, open_parent, run_wrapped
from council.mutation.records import LETTERS, Label, Labels
from council.mutation.roster import mutants, plant, roster, source_item
from council.mutation.runner import MutantRequest, MutantRunner
from council.mutation.shards import BOUNDARY, SOURCE, shards
from council.mutation.sources import Sources
from council.mutation.summary import summarise
from council.mutation.voting import vote
from council.transports.build import build
from council.transports.load import bundled_card, open_solver, reference

SEATS = [module.SEAT for module in (manufactured, metamorphic, conservation, differential)]


def matrix(card, shard, items, seats, cache):
    labels = label_items(card, shard, items, cache)
    return assemble([labels], [vote(card, seat, shard, [labels], cache) for seat in seats])


def wrapped(card, *ids):
    items = {item.id: item for item in roster(card, 10**8, BOUNDARY).items}
    return [items[id] for id in ids]


def plain_letters(seat, solver):
    checks = examine(seat.plan(solver.card, "short"), solver, reference)
    return "".join(LETTERS[check.outcome] for check in checks)


def test_votes_equal_a_plain_examination_of_each_item(project, cache):
    card, seat = project.write(), metamorphic.SEAT
    ids = "drag/fading@0.01", "leaked-state/velocity@0.1", "twin/rotated frame 0"
    for row in matrix(card, BOUNDARY, wrapped(card, *ids), [seat], cache).rows:
        assert row.votes[seat.name] == plain_letters(seat, plant(row.item, open_solver(card)))
    (row,) = matrix(
        card, SOURCE, project.items(card, "x = scaled(x, 1.001) + dt * v"), [seat], cache
    ).rows
    edited = open_solver(project.edit("x = x + dt", "x = x + x * (1.001 - 1) + dt"))
    assert row.fired() and row.votes[seat.name] == plain_letters(seat, edited)


def test_a_check_that_the_parent_fails_takes_its_power_from_a_stand_in(cache):
    card = bundled_card("dead-zone")
    items = wrapped(card, "decoy/frozen", "drag/fading@0.1", "twin/mirrored and relabelled 0")
    found = matrix(card, BOUNDARY, items, [metamorphic.SEAT], cache)
    (column,) = found.columns
    assert column.borrowed == ["galilean-boost"]
    assert [row.item.id for row in found.rows] == ["decoy/frozen", "drag/fading@0.1"]
    assert found.rows[1].votes["metamorphic"][column.checks.index("galilean-boost")] == "F"


def test_hollow_seats_are_not_admitted(project, cache):
    card = project.write()
    parent, real = open_solver(card), differential.SEAT
    trial = next(trial for trial in real.plan(card, "short") if trial.runs)
    run = replace(trial.runs[-1], steps=16, stride=1)
    stored = parent.simulate(run.scene, run.dt, 16).positions

    def hashes(found):
        return "pass" if np.array_equal(found[0].positions, stored) else "fail"

    def seat(name, outcome):
        own = replace(trial, runs=[run], judge=lambda t: Check(outcome=outcome(t), message=""))
        return replace(real, name=name, plan=lambda card, effort: [own])

    seats = [seat("hash", hashes), seat("blind", lambda _: "pass"), seat("raises", lambda _: 1 / 0)]
    items = wrapped(
        card, "parameter/mass@0.1", "twin/Verlet in float64", "twin/Euler (1) in float32"
    )
    power = summarise(matrix(card, BOUNDARY, items, [real, *seats], cache))
    assert [s.caught.count for s in power.seats] == [1, 1, 0, 0]
    assert [s.admitted for s in power.seats] == [True, False, False, False]


def test_only_twins_and_edits_of_seldom_run_code_face_a_costly_trial(project, cache):
    move = "        x = x + dt * v\n"
    card = project.edit(move, f"{move}        if steps == 16:\n            v = v - 0\n")
    scene = next(batches(card)).scenes[0]

    def trial(id, steps, outcome):
        check = Check(outcome=outcome, message="")
        return Trial(id, "", [Run(scene, 0.01, steps)], lambda _: check, costly=id == "costly")

    plan = [trial("usual", steps, "pass") for steps in (1, 2, 3)] + [trial("costly", 16, "fail")]
    seat = replace(differential.SEAT, plan=lambda card, effort: plan)

    def rows(shard, items):
        labels = Labels(shard=shard.name, labels=[Label(item=i, truth="faulty") for i in items])
        return list(vote(card, seat, shard, [labels], cache).rows.values())

    assert rows(SOURCE, project.items(card, "v = -(v - 0)", "x = x - dt * v")) == ["PF", "PN"]
    items = wrapped(card, "twin/rotated frame 0", "parameter/mass@0.1")
    assert rows(BOUNDARY, items) == ["PF", "PN"]


def test_a_costly_trial_is_not_spent_on_a_mutant_that_is_caught(project, cache):
    card = project.write()
    scene = next(batches(card)).scenes[0]
    expected = open_solver(card).simulate(scene, 0.01, 2).positions

    def judge(found):
        same = (found[0].positions[:3] == expected).all()
        return Check(outcome="pass" if same else "fail", message="")

    plan = [
        Trial("usual", "", [Run(scene, 0.01, 2)], judge),
        Trial("costly", "", [Run(scene, 0.01, 16)], judge, costly=True),
    ]
    seat = replace(differential.SEAT, plan=lambda card, effort: plan)
    (item,) = project.items(card, "x = x - dt * v")
    labels = Labels(shard=SOURCE.name, labels=[Label(item=item, truth="faulty")])
    assert vote(card, seat, SOURCE, [labels], cache).rows == {item.id: "FP"}


def test_a_fresh_draw_follows_its_seed(project, cache):
    card, seat = project.write(), differential.SEAT
    first, again, other = (
        fresh_draw(card, seat, ALL_LARGE.faults(seat, card), seed, cache, count=3)
        for seed in (1, 1, 2)
    )
    assert first == again and first != other
    assert all(row.item.family in seat.families and row.fired() for row in first.rows)


def test_a_millionth_in_each_force_term_of_a_float64_rk4_is_caught(project, cache):
    card = project.write(zoo.source(4), order=4, features=["springs", "tethers", "force"])
    terms = (
        "scene.force(t)",
        "k * (x - tethers.anchor(t))",
        "c * (v - tethers.anchor.rate(t))",
        "springs.stiffness * (length - springs.rest_length)",
        "springs.damping * closing",
    )
    every = list(mutants(Sources(card)))
    chosen = [next(m for m in every if f"scaled({term}, 1.000001)" in m.diff) for term in terms]
    found = matrix(card, SOURCE, list(map(source_item, chosen)), [manufactured.SEAT], cache)
    assert [(row.truth, row.fired()) for row in found.rows] == [("faulty", True)] * 5


@pytest.fixture(scope="module")
def tissue():
    return bundled_card("tissue")


def test_a_thousandth_in_any_force_term_of_tissue_is_caught(tissue, cache):
    laws = {
        f"tissue/{name}.py" for name in ("springs", "cubic", "tethers", "force", "area", "contact")
    }
    items = [source_item(m) for m in mutants(Sources(tissue)) if m.file in laws and m.size == 1e-3]
    labels = label_items(tissue, SOURCE, items, cache)
    assert labels.switched_off
    found = assemble([labels], [vote(tissue, differential.SEAT, SOURCE, [labels], cache)])
    faulty = [row for row in found.rows if row.truth == "faulty"]
    assert {row.item.file for row in faulty} == laws and len(faulty) > 30
    missed = [row.item for row in faulty if not row.fired()]
    assert all(row.fired() for row in matrix(tissue, SOURCE, missed, SEATS[:2], cache).rows)


def test_a_switched_mutant_of_tissue_equals_its_own_compile(tissue, cache):
    probe = [*batches(tissue)][-2]
    mutant = next(
        m for m in mutants(Sources(tissue)) if m.size == 1e-3 and m.diff.startswith("push =")
    )

    def work():
        runner = MutantRunner(
            tissue, SOURCE, [lambda s: motions(probe, s).positions.tobytes()], cache
        )
        (switched,) = runner.run([MutantRequest(mutant, [0])])
        return (
            runner.baselines[0].result,
            switched,
            runner._by_own_build(MutantRequest(mutant, [0])),
        )

    parent, switched, apart = in_session(work)
    assert switched == apart != {0: parent}


def test_tissue_s_items_share_a_process(tissue, cache):
    def run():
        parent, every = open_parent(tissue, cache), list(batches(tissue))
        return run_wrapped(
            parent, [lambda: [motions(p, parent) for p in every] and os.getpid()] * 2
        )

    first, second = in_session(run)
    assert first == second and type(first) is int, (
        "its files hold an object or a word that footprint.py refuses"
    )


def test_tissue_s_labels_are_those_of_a_process_each(tissue, cache, monkeypatch):
    every = [mutant for mutant in mutants(Sources(tissue)) if mutant.size in (None, 1e-3)]
    items = [source_item(every[n]) for n in np.random.default_rng(0).choice(len(every), 60, False)]
    monkeypatch.setattr("council.mutation.labeller._MOST_COMPILES", 0)
    shared = label_items(tissue, SOURCE, items, cache)
    monkeypatch.setattr("council.mutation.runner.restorer", lambda *_: None)
    assert label_items(tissue, SOURCE, items, cache) == shared
    assert {"faulty", "identical", "crashed"} <= {label.truth for label in shared.labels}


@pytest.mark.parametrize(("late", "early_items"), [("contact", 2), ("area", 3)])
def test_split_shards_give_the_same_matrix_as_a_whole_one(tissue, cache, late, early_items):
    tissue = tissue.model_copy(update={"feature_files": {late: tissue.feature_files[late]}})
    items = wrapped(
        tissue, "parameter/contact.radius@0.01", "drag/world@0.01", "twin/Verlet in float32"
    )
    smooth, rest = (shard for shard in shards(tissue) if not shard.source)
    labels = [label_items(tissue, shard, items, cache) for shard in (smooth, rest)]
    seat = differential.SEAT
    votes = [vote(tissue, seat, smooth, labels[:1], cache), vote(tissue, seat, rest, labels, cache)]
    assert len(votes[0].rows) == early_items
    # An error is that of the first probe to show the fault, and each shard has its own first.
    errors = {"rows": {"__all__": {"error"}}}
    split, whole = assemble(labels, votes), matrix(tissue, BOUNDARY, items, [seat], cache)
    assert split.model_dump(exclude=errors) == whole.model_dump(exclude=errors)


def test_every_check_fails_on_some_planted_fault(tissue, cache):
    ids = (
        *("drag/fading@0.1", "parameter/tethers.stiffness@0.1", "parameter/rings.rest_area@0.1"),
        *("late-input/force@0.1", "leaked-state/velocity@0.1", "axis-bias/pull-x@0.1"),
        *("coarse-numbers/positions-floor@0.1", "coarse-numbers/start@0.1", "clamp/speed@0.99"),
        *("wrong-frame/motion-z@0.1", "dead-zone/sleep@0.1", "late-input/tethers.anchor@0.1"),
    )
    power = summarise(matrix(tissue, BOUNDARY, wrapped(tissue, *ids), SEATS, cache))
    assert [c.check for seat in power.seats for c in seat.checks if not c.caught] == []


@pytest.mark.parametrize("template", ["c", "command"])
def test_a_solver_in_another_language_takes_boundary_faults(project, cache, template):
    shutil.copytree(
        resources.files("council") / "domains/particles/templates" / template,
        ".",
        dirs_exist_ok=True,
    )
    config = yaml.safe_load((project.folder / "config" / "config.yaml").read_text())
    card = ParticleCard(**config["solvers"]["mine"])
    build(card)
    assert shards(card) == [BOUNDARY]
    items = wrapped(card, "parameter/mass@0.01", "drag/fading@0.01", "twin/rotated frame 0")
    found = matrix(card, BOUNDARY, items, [manufactured.SEAT], cache)
    assert [(row.truth, row.fired()) for row in found.rows] == [
        ("faulty", True),
        ("faulty", True),
        ("correct", False),
    ]
