"""The engines' measurements side by side: Bland–Altman, Mandel, Youden, and truth-centredness."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from council.contract.check import Figure
from council.contract.measurements import REPLICATES, Measurand, Measurements
from council.contract.record import Record
from council.errors import InputError
from council.stats.bland_altman import BlandAltman, bland_altman, method_agreement
from council.stats.dependence import Dependence, dependence
from council.stats.inputs import Floats
from council.stats.mandel import ENOUGH_LABS, Material, mandel
from council.stats.panel_size import MeanError, mean_error_by_size
from council.stats.youden import Youden, youden

if TYPE_CHECKING:
    from pandas import DataFrame

EXACT = "the exact solution"
_FEWEST_FOR_YOUDEN = 3  # a convention: two laboratories always lie on one line


class MeasurandAgreement(Record):
    name: str
    unit: str
    against_exact: list[BlandAltman]  # each engine less the exact solution
    against_peers: list[BlandAltman]  # the solver under test less each other engine
    mandel: list[Material]  # of the errors; a material is a scene
    youden: Youden | None  # of the mean errors in `Agreement.youden_scenes`
    plotted: bool = False  # in Mandel's and Youden's plots


class Agreement(Record):
    subject: str
    dt: float  # s, for every engine
    engines: list[str]  # the subject first, where it measured anything
    lineages: dict[str, list[str]]  # the engines that share each line of descent or scheme
    scenes: list[str]
    youden_scenes: list[str]
    measurands: list[MeasurandAgreement]
    dependence: Dependence  # of the relative errors; its members are `engines`
    mean_error: MeanError  # relative
    notes: list[str]
    conditions: str = ""  # that all engines share, as a phrase
    figures: list[Figure] = []


def compare(subject: Measurements, peers: Sequence[Measurements]) -> Agreement:
    """All must have measured one design. A peer with the subject's name is the subject."""
    others = [peer for peer in peers if peer.engine != subject.engine]
    everyone = [subject, *others]
    labs = [lab for lab in everyone if lab.scenes]
    if not labs:
        raise InputError("no engine could measure a scene; list others under `engines`")
    engines = [lab.engine for lab in labs]
    frame = _frame(labs)
    scenes = _scenes(labs)
    youden_scenes = scenes[:2]
    measurands = []
    for quantity in subject.quantities:
        readings = frame[frame["measurand"] == quantity.name]
        measurands.append(_measurand(quantity, readings, subject.engine, youden_scenes))
    errors = _relative_errors(frame, engines)
    return Agreement(
        subject=subject.engine,
        dt=subject.dt,
        engines=engines,
        lineages=_lineages(labs),
        scenes=scenes,
        youden_scenes=youden_scenes,
        measurands=measurands,
        dependence=dependence(errors, np.arange(len(errors)) // REPLICATES),
        mean_error=mean_error_by_size(errors),
        notes=_notes(everyone, len(labs)),
        conditions=subject.conditions,
        figures=_joined_figures(everyone),
    )


def _relative_errors(frame: DataFrame, engines: list[str]) -> Floats:
    """A column for each engine. The replicates of one reading are consecutive rows."""
    relative = frame.assign(error=frame["error"] / frame["reference"])
    readings = ["measurand", "scene", "replicate"]
    by_engine = relative.pivot(index=readings, columns="engine", values="error")
    return by_engine[engines].to_numpy()


def _scenes(labs: Sequence[Measurements]) -> list[str]:
    """Each scene that any of them measured, once."""
    scenes: list[str] = []
    for lab in labs:
        scenes += [scene for scene in lab.scenes if scene not in scenes]
    return scenes


def _joined_figures(everyone: Sequence[Measurements]) -> list[Figure]:
    """Figures with one caption become one, with the curves of every engine."""
    joined: dict[str, Figure] = {}
    for lab in everyone:
        for figure in lab.figures:
            earlier = joined[figure.caption].curves if figure.caption in joined else []
            joined[figure.caption] = figure.model_copy(update={"curves": earlier + figure.curves})
    return list(joined.values())


def _frame(labs: Sequence[Measurements]) -> DataFrame:
    from pandas import DataFrame

    rows = []
    for lab in labs:
        for scene, reading in lab.scenes.items():
            for name, errors in reading.errors.items():
                for replicate, error in enumerate(errors):
                    reference = reading.reference[name]
                    rows.append((lab.engine, scene, name, replicate, reference, error))
    return DataFrame(
        rows, columns=["engine", "scene", "measurand", "replicate", "reference", "error"]
    )


def _measurand(
    quantity: Measurand, frame: DataFrame, subject: str, pair: list[str]
) -> MeasurandAgreement:
    from pandas import Categorical, concat

    engines = list(frame["engine"].unique())
    # One reference for each scene, so that a replicate's scatter is that of its error alone.
    reference = frame.groupby("scene")["reference"].transform("last")
    values = frame.assign(
        subject=frame["scene"], method=frame["engine"], value=reference + frame["error"]
    )
    exact = values.assign(method=EXACT, value=reference)
    both = concat([values, exact], ignore_index=True)
    both["method"] = Categorical(both["method"], [*engines, EXACT])
    errors = frame.assign(
        material=Categorical(frame["scene"], frame["scene"].unique()),
        lab=Categorical(frame["engine"], engines),
        value=frame["error"],
    )
    means = errors.pivot_table("value", "lab", "scene", observed=True)[pair].dropna()
    most_labs_in_a_scene = errors.groupby("scene")["lab"].nunique().max()
    two_samples = None
    if len(means) >= _FEWEST_FOR_YOUDEN:
        two_samples = youden(means[pair[0]], means[pair[1]], means.index)
    return MeasurandAgreement(
        name=quantity.name,
        unit=quantity.unit,
        plotted=quantity.plotted,
        against_exact=method_agreement(both, reference=EXACT),
        against_peers=_against_peers(frame.assign(reference=reference), subject),
        mandel=mandel(errors) if most_labs_in_a_scene > 1 else [],
        youden=two_samples,
    )


def _against_peers(frame: DataFrame, subject: str) -> list[BlandAltman]:
    """Engines share each perturbation, so here every replicate is a paired subject of its own."""
    readings = frame.assign(value=frame["reference"] + frame["error"])
    values = readings.pivot(index=["scene", "replicate"], columns="engine", values="value")
    if subject not in values:
        return []
    pairs = []
    for peer in frame["engine"].unique():
        measured_by_both = values[subject].notna() & values[peer].notna()
        if peer != subject and measured_by_both.any():
            pairs.append(bland_altman(values[subject], values[peer], names=(subject, peer)))
    return pairs


def _lineages(labs: Sequence[Measurements]) -> dict[str, list[str]]:
    members = defaultdict(list)
    for lab in labs:
        for line in lab.lineage:
            members[line].append(lab.engine)
    return {line: engines for line, engines in sorted(members.items()) if len(engines) > 1}


def _notes(everyone: Sequence[Measurements], measured: int) -> list[str]:
    notes = []
    for lab in everyone:
        for mounting, reason in lab.skipped.items():
            notes.append(f"{lab.engine} did not measure the {mounting} scenes: {reason}.")
    if measured < ENOUGH_LABS:
        notes.append(
            f"With {measured} engines Mandel's h can barely flag one; use {ENOUGH_LABS} or more."
        )
    return notes
