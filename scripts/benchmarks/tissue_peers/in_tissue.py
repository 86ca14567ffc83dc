"""The product, through its public interface. Checking and packing the scenes is on the clock."""

from council import load_solver

from .work import DT, Variants, Work


def variants(work: Work, card: str) -> Variants:
    solver, scenes, steps = load_solver(card), work.scenes(), work.steps
    if work.whole_trajectory:
        yield "simulate", lambda: solver.simulate(scenes[0], DT, steps).positions[None, -1]
    else:
        yield "simulate_batch", lambda: solver.simulate_batch(scenes, DT, steps, steps)[0][:, -1]
