"""What each comparison of methods or laboratories shows, in one sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from council.stats.bland_altman import BlandAltman
from council.stats.mandel import Material, Statistic
from council.stats.youden import Youden
from council.words import amount

_LEVEL = 0.05  # the conventional level of a test


def some(names: Sequence[str], most: int = 6) -> str:
    """The first `most` names, and how many more there are."""
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f" and {len(names) - most:,} more"
    return text


def lab_name(lab: str) -> str:
    """A bare number would not read as a name in a sentence."""
    return f"lab {lab}" if lab.isdigit() else lab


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
    if statistic == "h":
        meaning = "location, so systematic error"
        why_undefined = "no two cell means differ"
    else:
        meaning = "spread, so random error"
        why_undefined = "there are no replicates, or they are identical"

    values = []
    flags: Counter[str] = Counter()
    for material in materials:
        values += material.values(statistic)
        flags.update(material.beyond(statistic))
    if all(value is None for value in values):
        return f"Mandel's {statistic} is undefined: {why_undefined}."
    if all(material.critical[0].of(statistic) is None for material in materials):
        return f"Mandel's {statistic} has no critical value with so few labs, so none was tested."
    names = [
        f"{lab_name(lab)} ({times} of {len(materials)} materials)"
        for lab, times in flags.most_common()
    ]
    return (
        f"Mandel's {statistic} shows {meaning}; beyond its 0.5% critical value: "
        f"{some(names) or 'none'}."
    )


def youden(study: Youden, unit: str) -> str:
    if study.p_value is None:
        kind = "all of the scatter is systematic" if study.total_sd else "there is no scatter"
    elif study.p_value < _LEVEL:
        kind = f"systematic error is shown (F = {amount(study.f)}, p = {study.p_value:.2g})"
    else:
        kind = f"random error may explain it all (F = {amount(study.f)}, p = {study.p_value:.2g})"
    return (
        f"Scatter along the diagonal is systematic (SD {amount(study.systematic_sd, unit)}), and "
        f"across it random (SD {amount(study.random_sd, unit)}): {kind}."
    )
