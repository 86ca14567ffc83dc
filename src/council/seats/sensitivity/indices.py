"""Morris screening and Sobol indices of a function on the unit cube, by SALib."""

from __future__ import annotations

from collections.abc import Callable

from SALib.analyze import morris as morris_analysis
from SALib.analyze import sobol as sobol_analysis
from SALib.sample import morris as morris_sampling
from SALib.sample import sobol as sobol_sampling

from council.contract.arrays import Array
from council.seats.sensitivity.result import Estimate

Response = Callable[[Array], Array]  # from (draws, inputs) to (draws,)

LEVELS = 8  # four can alias a periodic response
SEED = 1


def _cube(inputs: int) -> dict[str, object]:
    return {"num_vars": inputs, "names": list(map(str, range(inputs))), "bounds": [[0, 1]] * inputs}


def _estimates(indices: dict[str, Array], name: str) -> list[Estimate]:
    pairs = zip(indices[name], indices[f"{name}_conf"], strict=True)
    return [Estimate(value=value, half_width=half_width) for value, half_width in pairs]


def morris(response: Response, inputs: int, paths: int) -> tuple[list[Estimate], list[float]]:
    """μ* and σ of each input's elementary effects."""
    points = morris_sampling.sample(_cube(inputs), paths, LEVELS, seed=SEED)
    effects = morris_analysis.analyze(
        _cube(inputs), points, response(points), num_levels=LEVELS, seed=SEED
    )
    return _estimates(effects, "mu_star"), list(effects["sigma"])


def sobol(response: Response, inputs: int, draws: int) -> tuple[list[Estimate], list[Estimate]]:
    """First-order and total indices. SALib centres the outputs; an estimate may be negative."""
    points = sobol_sampling.sample(_cube(inputs), draws, calc_second_order=False, seed=SEED)
    indices = sobol_analysis.analyze(
        _cube(inputs), response(points), calc_second_order=False, seed=SEED
    )
    return _estimates(indices, "S1"), _estimates(indices, "ST")
