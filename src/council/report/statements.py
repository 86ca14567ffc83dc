"""What each comparison of methods or laboratories shows, in one sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from council.stats.bland_altman import BlandAltman
from council.stats.mandel import Material
from council.stats.youden import Youden
from council.words import amount, listed

Statistic = Literal["h", "k"]


def some(names: Sequence[str], most: int = 6) -> str:
    return listed([*names[:most], f"{len(names) - most:,} more" if names[most:] else ""])


def bland_altman(pair: BlandAltman, unit: str) -> str:
    low, high = pair.bias_interval
    kind = "no systematic bias is shown" if low <= 0 <= high else "the bias is systematic"
    if pair.trend and pair.trend.shown:
        kind += f", and the difference changes with size (slope {amount(pair.trend.slope)})"
    return (
        f"{pair.first} minus {pair.second}: bias {amount(pair.bias, unit)} (location), limits of "
        f"agreement {amount(pair.limits[0])} to {amount(pair.limits[1], unit)} at "
        f"{pair.multiplier:g} SD (spread); {kind}."
    )


def mandel(materials: Sequence[Material], statistic: Statistic) -> str:
    meaning, undefined = {
        "h": ("location, so systematic error", "no two cell means differ"),
        "k": ("spread, so random error", "there are no replicates, or they are identical"),
    }[statistic]
    if all(value is None for m in materials for value in getattr(m, statistic)):
        return f"Mandel's {statistic} is undefined: {undefined}."
    if all(getattr(m.critical[0], statistic) is None for m in materials):
        return f"Mandel's {statistic} has no critical value with so few labs, so none was tested."
    flags = Counter(lab for m in materials for lab in getattr(m, f"beyond_{statistic}"))
    names = [
        f"{'lab ' * lab.isdigit()}{lab} ({times} of {len(materials)} materials)"
        for lab, times in flags.most_common()
    ]
    return (
        f"Mandel's {statistic} shows {meaning}; beyond its 0.5% critical value: "
        f"{some(names) or 'none'}."
    )


def youden(study: Youden, unit: str) -> str:
    if study.p_value is None:
        kind = "all of the scatter is systematic" if study.total_sd else "there is no scatter"
    elif study.p_value < 0.05:
        kind = f"systematic error is shown (F = {amount(study.f)}, p = {study.p_value:.2g})"
    else:
        kind = f"random error may explain it all (F = {amount(study.f)}, p = {study.p_value:.2g})"
    return (
        f"Scatter along the diagonal is systematic (SD {amount(study.systematic_sd, unit)}), and "
        f"across it random (SD {amount(study.random_sd, unit)}): {kind}."
    )
