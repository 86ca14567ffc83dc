"""The independence audit as a subject: what correlation can it detect, at a run's size?

The claim is "these members err together". Its rival is a panel with the same error rates and no
correlation, and its lesions are planted correlations. Items at one site share their errors, as a
ladder's rungs nearly do, so a panel has one row for each site.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from council.audit.referee.battery import POWER, Assessment, applies, referee_check
from council.audit.referee.records import Claim, Ruling, grade_of
from council.mutation.records import Matrix
from council.stats.dependence import dependence, mean_phi
from council.stats.inputs import Floats
from council.stats.rates import rate

SUBJECT = "independence"

# Conventions. A rung is the share of the sites at which all members err together.
RUNGS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8)
NULL_DRAWS = 199  # of the estimate alone, which is cheap
DRAWS = 20  # of the audit's whole test, at each rung and on the rival
ALPHA = 0.05  # the level of that test

Detector = Callable[[Floats], bool]


def finds_correlation(errors: Floats) -> bool:
    """The audit's own test of φ̄ = 0."""
    found = dependence(errors)
    return found.p_value is not None and found.p_value <= ALPHA and (found.mean_phi or 0) > 0


def grade_audit(matrix: Matrix) -> Ruling:
    """On panels with the sites and the seats' miss rates of this run."""
    seats = [column.seat for column in matrix.columns if applies(column.parent)]
    faults = [row for row in matrix.rows if row.truth == "faulty" and row.item.kind != "decoy"]
    miss_rates = []
    for seat in seats:
        missed = sum(not row.fired(seat) for row in faults)
        if 0 < missed < len(faults):
            miss_rates.append(missed / len(faults))
    sites = {row.item.site for row in faults}
    return grade_panel(len(sites), np.array(miss_rates))


def grade_panel(sites: int, rates: Floats, detector: Detector = finds_correlation) -> Ruling:
    """`rates` holds each member's error rate."""
    if len(rates) < 2:
        reason = "Fewer than two seats sometimes miss a fault, so no correlation can be planted."
        unknown = Assessment("unknown", reason)
        return Ruling.on([referee_check(SUBJECT, "power", "DETECTOR_INADEQUATE", unknown)])
    random = np.random.default_rng(0)

    def panel(share: float) -> Floats:
        """At that share of the sites, one draw decides for all members."""
        draws = random.random((sites, len(rates)))
        common = random.random((sites, 1)) < share
        return (np.where(common, draws[:, :1], draws) < rates).astype(float)

    def detects(share: float) -> bool:
        """It stops drawing as soon as the power is out of reach."""
        missed = 0
        for _ in range(DRAWS):
            if not detector(panel(share)):
                missed += 1
            if DRAWS - missed < POWER * DRAWS:
                return False
        return True

    null = np.array([mean_phi(panel(0)) or 0 for _ in range(NULL_DRAWS)])
    low, high = np.quantile(null, [ALPHA / 2, 1 - ALPHA / 2])
    alarms = rate(sum(detector(panel(0)) for _ in range(DRAWS)), DRAWS)
    # No test at this level has that power inside the null band.
    beyond_band = [rung for rung in RUNGS if rung * _phi(rates) > high]
    smallest = next((rung for rung in beyond_band if detects(rung)), None)
    detected = smallest is not None
    share = smallest or RUNGS[-1]
    correlation = f"{share * _phi(rates):.2g}"
    if not detected:
        correlation = f"above {correlation}"
    evidence = (
        f"With {sites} fault sites and {len(rates)} seats, the smallest mean correlation that the "
        f"audit detects in {POWER:.0%} of {DRAWS} draws is {correlation}."
    )
    estimate = float(np.median([mean_phi(panel(share)) or 0 for _ in range(DRAWS)]))
    as_large = int((null >= estimate).sum())
    p_value = (as_large + 1) / (NULL_DRAWS + 1)
    assessments = {
        "power": Assessment("pass" if detected else "fail", evidence),
        "specificity": Assessment(
            "pass" if alarms.low <= ALPHA else "fail",
            f"It fires on {alarms.count} of {DRAWS} rivals, with equal error rates and no "
            f"correlation; its nominal level is {ALPHA:.0%}.",
        ),
        "beats-surrogates": Assessment(
            "pass" if p_value <= ALPHA else "fail",
            f"{NULL_DRAWS} rivals give a null band of {low:.2g} to {high:.2g}; the planted "
            f"correlation is estimated at {estimate:.2g}, p = {p_value:.3g}.",
        ),
    }
    checks = [
        referee_check(SUBJECT, id, "DETECTOR_INADEQUATE", assessment)
        for id, assessment in assessments.items()
    ]
    statement = "The audit finds a correlation where one was planted"
    claim = Claim.weighed(statement, detected, alarms.low > ALPHA, grade_of(checks), evidence)
    return Ruling.on(checks, claims=[claim])


def _phi(rates: Floats) -> float:
    """The mean φ of members that one draw decides for."""
    first, second = (rates[index] for index in np.triu_indices(len(rates), 1))
    covariance = np.minimum(first, second) - first * second
    return float(np.mean(covariance / np.sqrt(first * (1 - first) * second * (1 - second))))
