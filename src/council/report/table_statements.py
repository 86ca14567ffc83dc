"""What only the analysis of a user's table has to say, in sentences."""

from __future__ import annotations

from council.report.statements import lab_name, some
from council.stats.bland_altman import BlandAltman
from council.stats.convergence import Convergence
from council.stats.error_study import ErrorStudy
from council.stats.youden import Youden
from council.words import amount

MAX_NAMES = 30  # in one sentence; a convention


def replicates(pair: BlandAltman) -> str:
    """Which of the 1999 paper's two methods for replicates was used, if either."""
    if pair.paired_readings:
        return (
            f"The paired method for replicates was used, on {pair.paired_readings:,} pairs of "
            "readings: a subject's true value may change between them, and the SD of replicates "
            "includes that change."
        )
    if pair.within_sd == (None, None):
        return ""
    return (
        "The unpaired method for replicates was used: it takes a subject's true value as "
        "constant. See the option `paired`."
    )


def blunders(study: Youden) -> str:
    others = [lab for lab in study.set_aside if lab not in study.swapped]
    parts = []
    if study.swapped:
        parts.append(f"{_labs(study.swapped)}, whose samples seem swapped")
    if others:
        parts.append(f"{_labs(others)}, whose x − y is far from the rest")
    return f"Left out of the figures: {'; '.join(parts)}." if parts else ""


def outside(study: Youden) -> str:
    return f"Outside the 95% circle of random error: {_labs(study.outside) or 'none'}."


def _labs(names: list[str]) -> str:
    return some([lab_name(name) for name in names], MAX_NAMES)


def named_studies(pooled: ErrorStudy, by_class: dict[str, ErrorStudy]) -> dict[str, ErrorStudy]:
    """A panel's studies, under the names that sentences, grids and plots give them."""
    studies = {"all items": pooled}
    for label, study in by_class.items():
        studies[f"gold {label}"] = study
    return studies


def convergence(name: str, study: Convergence, unit: str) -> str:
    if study.stalls_at is None:
        parts = [f"{name} is {study.kind}"]
    else:
        parts = [f"{name} stalls at an error of {amount(study.stalls_at, unit)}"]
    if study.order is not None:
        parts.append(f"observed order {study.order:.3g}")
    if study.exact is not None:
        parts.append(f"finest error {amount(study.band, unit)}")
        return f"{', '.join(parts)}."
    if study.extrapolated is not None:
        parts.append(f"limit {study.extrapolated:.7g} {unit}".strip())
    if study.band is not None:
        parts.append(f"finest value {study.values[0]:.7g} ± {amount(study.band, unit)}")
    return f"{', '.join(parts)}."


def formal_order(studies: dict[str, Convergence]) -> list[str]:
    """Which series miss the order that was asked for, and which cannot show it."""
    order = next(iter(studies.values())).formal_order
    if order is None:
        return []
    sentences = []
    for meets, verb in ((True, "met by"), (None, "not testable on"), (False, "missed by")):
        names = [name for name, study in studies.items() if study.meets_order is meets]
        if names:
            sentences.append(f"Order {order:g} is {verb} {some(names, MAX_NAMES)}.")
    return sentences
