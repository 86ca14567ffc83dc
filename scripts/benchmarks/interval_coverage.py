"""How often each interval holds the truth, and each test accuses sound data, in seeded simulations.

python scripts/benchmarks/interval_coverage.py [--studies N] [--settings NAME] [STATISTIC ...]

The file is not called coverage.py, since numba would import that in place of the package.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binom

from council.stats.bland_altman import bland_altman
from council.stats.condorcet import condorcet
from council.stats.convergence import convergence
from council.stats.dependence import dependence
from council.stats.independent_votes import ALL, MAJORITY, rule_errors
from council.stats.mandel import mandel
from council.stats.rates import Interval, rate_over_sites
from council.stats.youden import youden

COVERS, ACCUSES = 0.95, 0.05
TOLERANCE = 0.02  # a share further than this from its claim is marked


@dataclass(frozen=True)
class Share:
    figure: str
    claim: float
    found: float
    attainable: bool = True  # by some interval that goes by the count of events

    def mark(self) -> str:
        excess = self.found - self.claim
        if abs(excess) <= TOLERANCE:
            return ""
        is_coverage = self.claim > 0.5
        if (excess > 0) != is_coverage:
            return "MISS, UNSAFE"
        return "miss, safe" if self.attainable else "miss, unattainable"


def is_attainable(sites: int, chance: float) -> bool:
    """Whether any range of counts of an event has a probability near enough to 95%. Exact."""
    up_to = binom.cdf(np.arange(-1, sites + 1), sites, chance)
    ranges = up_to[:, None] - up_to
    return bool((abs(ranges - COVERS) <= TOLERANCE).any())


def shares(claims: dict[str, float], hits: ArrayLike) -> list[Share]:
    """`hits` has a row for each study, and a column for each of `claims`."""
    found = np.reshape(hits, (-1, len(claims))).mean(axis=0)
    return list(map(Share, claims, claims.values(), found))


def holds(interval: Interval, truth: float) -> bool:
    return interval[0] <= truth <= interval[1]


def rates(
    random: Generator, studies: int, sites: int, truth: float, even: bool, alike: float = 2
) -> list[Share]:
    """Each site has 8 items, or else 1 to 16, and its own rate; `alike` draws these together."""
    hits = []
    for _ in range(studies):
        site = np.arange(sites).repeat(8 if even else random.integers(1, 17, sites))
        chances = random.beta(alike * truth, alike * (1 - truth), sites)[site]
        found = rate_over_sites(random.random(len(site)) < chances, site)
        hits.append(holds((found.low, found.high), truth))
    return shares({"rate": COVERS}, hits)


def mixed_rates(random: Generator, studies: int, sites: int, ladders: float) -> list[Share]:
    """Lone items with a rate of 97%, and some `ladders`, on which 2 to 6 of 6 rungs hit."""
    lone = 1 - ladders
    truth = (0.97 * lone + 4 * ladders) / (lone + 6 * ladders)
    hits = []
    for _ in range(studies):
        is_ladder = random.random(sites) < ladders
        counts = np.where(is_ladder, random.integers(2, 7, sites), random.random(sites) < 0.97)
        site, rung = np.nonzero(np.arange(6) < np.where(is_ladder, 6, 1)[:, None])
        found = rate_over_sites(rung < counts[site], site)
        hits.append(holds((found.low, found.high), truth))
    return shares({"rate": COVERS}, hits)


def _errors(
    random: Generator, sites: int, rungs: int, members: int, rate: float, phi: float
) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Each member copies a common error with chance √φ. The rungs of a site are all the same."""
    copies = random.random((sites, members)) < np.sqrt(phi)
    drawn = np.where(copies, random.random((sites, 1)), random.random((sites, members)))
    site = np.arange(sites).repeat(rungs)
    return drawn[site] < rate, site


def _true_chances(members: int, rate: float, phi: float) -> NDArray[np.float64]:
    """That the majority, all and any err."""
    wrong, copies = np.arange(members + 1), np.sqrt(phi)
    own = (1 - copies) * rate
    mass = rate * binom.pmf(wrong, members, copies + own)
    mass += (1 - rate) * binom.pmf(wrong, members, own)
    return rule_errors(wrong, members)[:3] @ mass


def gaps(
    random: Generator, studies: int, sites: int, rungs: int, members: int, rate: float, phi: float
) -> list[Share]:
    chances = _true_chances(members, rate, phi)
    truths = chances - _true_chances(members, rate, phi=0)
    hits = []
    for _ in range(studies):
        errors, site = _errors(random, sites, rungs, members, rate, phi)
        null = condorcet(errors, sites=site)
        intervals = [gap.gap_interval for gap in (null.majority, null.all_wrong, null.any_wrong)]
        hits.append(list(map(holds, intervals, truths)))
    majority, all_wrong, any_wrong = shares(dict.fromkeys(["majority", "all", "any"], COVERS), hits)
    if members % 2:  # else a tie counts half, and the majority's errors are no binomial count
        majority = replace(majority, attainable=is_attainable(sites, chances[MAJORITY]))
    all_wrong = replace(all_wrong, attainable=is_attainable(sites, chances[ALL]))
    return [majority, all_wrong, any_wrong]


def coincidences(
    random: Generator, studies: int, sites: int, rungs: int, members: int, rate: float
) -> list[Share]:
    hits = []
    for _ in range(studies):
        errors, site = _errors(random, sites, rungs, members, rate, phi=0)
        p_value = condorcet(errors, sites=site).coincidence.p_value
        hits.append(p_value is not None and p_value < ACCUSES)
    return shares({"Knight–Leveson": ACCUSES}, hits)


def sizes(
    random: Generator,
    studies: int,
    sites: int,
    rungs: int,
    members: int,
    phi: float,
    rate: float = 0.25,
) -> list[Share]:
    truth, hits = members / (1 + (members - 1) * phi), []
    for seed in range(studies):
        found = dependence(*_errors(random, sites, rungs, members, rate, phi), seed)
        if found.n_eff_interval and found.n_eff_eigen_interval:
            intervals = found.n_eff_interval, found.n_eff_eigen_interval
            hits.append([holds(interval, truth) for interval in intervals])
    return shares({"Kish": COVERS, "k/λ_max": COVERS}, hits)


def agreement(
    random: Generator, studies: int, subjects: int, replicates: int, change: float, missing: float
) -> list[Share]:
    """The true value has the SD `change` between replicates, and each method's noise has 1."""
    limit, hits = 1.96 * np.sqrt(1 + 1 + 0.5**2), []
    for _ in range(studies):
        truth = random.normal(50, 10, (subjects, 1))
        truth = truth + random.normal(0, change, (subjects, replicates))
        first, second = truth + random.normal(size=(2, subjects, replicates))
        first += random.normal(0, 0.5, (subjects, 1))
        first[random.random(first.shape) < missing] = np.nan
        pair = bland_altman(first, second)
        intervals = pair.bias_interval, pair.lower_interval, pair.upper_interval
        hits.append(list(map(holds, intervals, (0, -limit, limit))))
    return shares(dict.fromkeys(["bias", "lower", "upper"], COVERS), hits)


def cells(random: Generator, studies: int, counts: tuple[int, ...], between: float) -> list[Share]:
    """The share of the lab that is flagged most often."""
    lab = np.arange(len(counts)).repeat(counts)
    values = random.normal(0, between, (studies, len(counts)))[:, lab]
    values += random.normal(size=values.shape)
    keys = {"material": np.arange(studies).repeat(len(lab)), "lab": np.tile(lab, studies)}
    found = mandel(pd.DataFrame(keys | {"value": values.ravel()}))
    h = np.mean([np.isin(each.labs, each.beyond_h) for each in found], axis=0)
    k = np.mean([np.isin(each.labs, each.beyond_k) for each in found], axis=0)
    return [Share("h", 0.005, h.max()), Share("k", 0.005, k.max())]


def two_samples(random: Generator, studies: int, labs: int) -> list[Share]:
    hits = []
    for x, y in random.normal(size=(studies, 2, labs)):
        found = youden(x, y)
        shown = found.p_value is not None and found.p_value < ACCUSES
        hits.append([bool(found.set_aside), len(found.outside) / labs, shown])
    return shares({"left out": 0.01, "outside": ACCUSES, "F test": ACCUSES}, hits)


def bands(
    random: Generator, studies: int, grids: int, ratio: float, noise: float, stated: bool
) -> list[Share]:
    """The error has two terms, and noise. A series that is given no band is not counted."""
    h, hits = ratio ** np.arange(1 - grids, 1), []
    for _ in range(studies):
        order = random.uniform(0.5, 2)
        error = h**order + random.uniform(-0.5, 3) * h ** (order + 1)
        error *= random.normal(1, noise, grids)
        study = convergence(h, 1 + error, formal_order=order if stated else None)
        if study.band:
            hits.append(study.band >= abs(error[0]))
    return shares({"band": COVERS}, hits)


def grid(**levels: list[object]) -> list[dict[str, object]]:
    return [dict(zip(levels, each, strict=True)) for each in product(*levels.values())]


PANELS = grid(sites=[30, 150, 1000], rungs=[1]) + grid(sites=[80], rungs=[4])
Simulation = tuple[Callable[..., list[Share]], list[dict[str, object]]]
SIMULATIONS: dict[str, Simulation] = {
    "rate": (rates, grid(sites=[10, 30, 100], truth=[0.5, 0.8, 0.95], even=[True, False])),
    "condorcet": (
        gaps,
        [
            panel | errors
            for panel in PANELS
            for errors in grid(members=[5], rate=[0.05, 0.25], phi=[0, 0.3])
        ],
    ),
    "knight-leveson": (
        coincidences,
        [panel | errors for panel in PANELS for errors in grid(members=[3, 7], rate=[0.05, 0.2])],
    ),
    "n_eff": (
        sizes,
        [panel | {"members": 5, "phi": phi} for panel in PANELS for phi in (0.1, 0.3)],
    ),
    "bland-altman": (
        agreement,
        grid(subjects=[5, 10, 15, 50], replicates=[1], change=[0], missing=[0])
        + grid(subjects=[20], replicates=[4], change=[0, 0.5, 0.7, 5], missing=[0, 0.3])
        + grid(subjects=[10], replicates=[2], change=[0, 0.7], missing=[0]),
    ),
    "mandel": (
        cells,
        grid(counts=[(3,) * 8, (2, 2, 2, 10, 10, 10), (1, *[10] * 7)], between=[0, 1]),
    ),
    "youden": (two_samples, grid(labs=[3, 4, 5, 6, 8, 15, 50])),
    "band": (
        bands,
        grid(grids=[3, 4, 6], ratio=[1.3, 2.0], noise=[0, 0.02], stated=[False, True])
        + grid(grids=[13], ratio=[1.19], noise=[0, 0.02], stated=[False, True]),
    ),
}

# Harder cases, on which earlier methods covered too little.
FURTHER: dict[str, Simulation] = {
    "rate": (
        rates,
        grid(sites=[15, 50, 200], truth=[0.65, 0.9, 0.98], even=[False], alike=[0.5, 5]),
    ),
    "mixed": (mixed_rates, grid(sites=[20, 60, 300], ladders=[0.15, 0.5])),
    "condorcet": (
        gaps,
        grid(sites=[45, 250], rungs=[2], members=[4, 9], rate=[0.12, 0.35], phi=[0.05, 0.45]),
    ),
    "knight-leveson": (
        coincidences,
        grid(sites=[45, 250], rungs=[1, 3], members=[4, 6], rate=[0.03, 0.12]),
    ),
    "n_eff": (
        sizes,
        grid(sites=[45, 250], rungs=[2], members=[3, 6], phi=[0.05, 0.45], rate=[0.15]),
    ),
}

# These played no part in choosing the methods.
HELD_OUT: dict[str, Simulation] = {
    "rate": (rates, grid(sites=[20, 70], truth=[0.7, 0.88, 0.97], even=[False], alike=[1, 8])),
    "mixed": (mixed_rates, grid(sites=[35, 120], ladders=[0.1, 0.3])),
    "condorcet": (
        gaps,
        grid(sites=[60, 200], rungs=[3], members=[3, 7], rate=[0.08, 0.3], phi=[0.1, 0.55]),
    ),
    "knight-leveson": (
        coincidences,
        grid(sites=[55, 300], rungs=[2], members=[2, 5], rate=[0.04, 0.1]),
    ),
    "n_eff": (
        sizes,
        grid(sites=[40, 120], rungs=[3], members=[4, 7], phi=[0.07, 0.5], rate=[0.2]),
    ),
}
SETTINGS = {"main": SIMULATIONS, "further": FURTHER, "held-out": HELD_OUT}


def lines(statistic: str, simulation: Simulation, studies: int, seed: int) -> Iterator[str]:
    simulate, settings = simulation
    for setting in settings:
        found = simulate(np.random.default_rng(seed), studies, **setting)
        data = ", ".join(f"{name} {value}" for name, value in setting.items())
        figures = [f"{s.figure} {s.found:.1%} ({s.claim:.1%}) {s.mark()}".strip() for s in found]
        yield f"| {statistic} | {data} | {'; '.join(figures)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("statistics", nargs="*", help=f"of {', '.join(SIMULATIONS)}")
    parser.add_argument("--studies", type=int, default=2000)  # a standard error of half a point
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--settings", choices=SETTINGS, default="main")
    options = parser.parse_args()
    simulations = SETTINGS[options.settings]
    print("| statistic | data | found (claim) |\n|---|---|---|")
    for name in options.statistics or simulations:
        for line in lines(name, simulations[name], options.studies, options.seed):
            print(line, flush=True)
