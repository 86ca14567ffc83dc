import numpy as np
import pytest
from adapters import motions

from council import Run
from council.domains.particles import boundary, twins
from council.domains.particles.probes import batches
from council.mutation.parent import in_session, open_textbook
from council.solvers.schemes import scheme_card
from council.transports.load import bundled_card, open_solver

CARD = scheme_card("semi-implicit", envelope={"position": 100, "speed": 100})


def gap(a, b):
    return max(abs(p - q).max() for p, q in zip(a, b, strict=True))


def test_every_fault_shows_and_shrinks_down_its_ladder(cache):
    def gaps():
        open_textbook(CARD, cache)
        parent = twins.stand_in(CARD)
        answers = {probe: motions(probe, parent) for probe in batches(CARD)}

        def distance(wrapper):
            solver = wrapper.around(parent, CARD)
            return max(gap(motions(probe, solver), answer) for probe, answer in answers.items())

        ladders = {
            fault.text: [distance(fault.make(CARD, fault.sizes[n])) for n in (0, -1)]
            for fault in boundary.faults(CARD)
            if fault.family != "threshold"  # those move further out, and have tests of their own
        }
        return ladders, [distance(decoy.wrapper) for decoy in boundary.decoys(CARD).values()]

    ladders, decoys = in_session(gaps)
    assert {text: pair for text, pair in ladders.items() if not pair[0] > pair[1] > 0} == {}
    assert min(decoys) > 0.01


def test_each_textbook_twin_converges_to_the_model_at_its_declared_order(cache):
    scene, end = next(batches(CARD)).scenes[0], 2.0**-5
    exact = open_solver(bundled_card("scipy")).simulate(scene, end, 1).positions[-1]
    touching = [*batches(CARD)][-2].scenes[0]
    pressed = open_solver(bundled_card("scipy")).simulate(touching, end, 1).positions[-1]

    def measure():
        open_textbook(CARD, cache)
        found = []
        for twin in twins.textbook_twins(CARD):
            if twin.card.numbers == "float64":
                solver = twin.make(None)
                a, b = (
                    abs(solver.simulate(scene, end / n, n).positions[-1] - exact).max()
                    for n in (8, 16)
                )
                found.append((twin.name, np.log2(a / b) - twin.card.order))
        return found, solver.simulate(touching, end / 64, 64).positions[-1]

    orders, last = in_session(measure)
    assert len(dict(orders)) == 64
    assert [name for name, excess in orders if abs(excess) > 0.2] == []
    assert abs(last - pressed).max() < 1e-7


@pytest.mark.parametrize("planar", [False, True])
def test_a_wrapped_twin_is_the_same_solver(planar):
    card = CARD.model_copy(update={"planar": planar})
    parent, scene = open_solver(card), [*batches(card)][-2].scenes[0]
    answer = parent.simulate(scene, 0.01, 6)
    for twin in twins.wrapped_twins(card):
        assert gap(twin.make(parent).solve(Run(scene, 0.01, 6)), answer) < 1e-12, twin.name


def test_no_twin_is_coarser_than_the_motion():
    def families(name):
        return {twin.family for twin in twins.wrapped_twins(bundled_card(name))}

    assert families("tissue") - families("dead-zone") == {"rescaled"}
