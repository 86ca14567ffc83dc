"""The independence audit as a subject: what correlation can it detect, at a run's size?

The claim is "these members err together". Its rival is a panel with the same error rates and no
correlation, and its lesions are planted correlations. Items at one site share their errors, as a
ladder's rungs nearly do, so a panel has one row for each site.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from council.audit.referee.battery import POWER, Finding, audited
from council.audit.referee.records import Claim, Ruling, grade_of
from council.mutation.records import Matrix
from council.stats.dependence import dependence, mean_phi
from council.stats.inputs import Floats
from council.stats.rates import rate

SUBJECT = "independence"
RUNGS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8)
NULL_DRAWS = 199  # of the estimate alone, which is cheap
DRAWS = 20  # of the audit's whole test, at each rung and on the rival
ALPHA = 0.05

Detector = Callable[[Floats], bool]


def finds_correlation(errors: Floats) -> bool:
    """The audit's own test of φ̄ = 0."""
    found = dependence(errors)
    return found.p_value is not None and found.p_value <= ALPHA and (found.mean_phi or 0) > 0


def grade_audit(matrix: Matrix) -> Ruling:
    """On panels with the sites and the seats' miss rates of this run."""
    seats = [column.seat for column in matrix.columns if column.parent.strip("N")]
    faults = [row for row in matrix.rows if row.truth == "faulty" and row.item.kind != "decoy"]
    missed = [[not row.fired(seat) for row in faults] for seat in seats] if faults else []
    rates = np.array([np.mean(member) for member in missed])
    return grade_panel(len({row.item.site for row in faults}), rates[(rates > 0) & (rates < 1)])


def grade_panel(sites: int, rates: Floats, detector: Detector = finds_correlation) -> Ruling:
    """`rates` holds each member's error rate."""
    if len(rates) < 2:
        reason = "Fewer than two seats sometimes miss a fault, so no correlation can be planted."
        return Ruling.on([audited(SUBJECT, "power", "DETECTOR_INADEQUATE", ("unknown", reason))])
    random = np.random.default_rng(0)

    def panel(share: float) -> Floats:
        """At that share of the sites, one draw decides for all members."""
        draws = random.random((sites, len(rates)))
        common = random.random((sites, 1)) < share
        return (np.where(common, draws[:, :1], draws) < rates).astype(float)

    def detects(share: float) -> bool:
        misses = accumulate(not detector(panel(share)) for _ in range(DRAWS))
        return all(DRAWS - missed >= POWER * DRAWS for missed in misses)

    null = np.array([mean_phi(panel(0)) or 0 for _ in range(NULL_DRAWS)])
    low, high = np.quantile(null, [ALPHA / 2, 1 - ALPHA / 2])
    alarms = rate(sum(detector(panel(0)) for _ in range(DRAWS)), DRAWS)
    # No test at this level has that power inside the null band.
    smallest = next((share for share in RUNGS if share * _phi(rates) > high and detects(share)), 0)
    share = smallest or RUNGS[-1]
    evidence = (
        f"With {sites} fault sites and {len(rates)} seats, the smallest mean correlation that the "
        f"audit detects in {POWER:.0%} of {DRAWS} draws is {'' if smallest else 'above '}"
        f"{share * _phi(rates):.2g}."
    )
    estimate = float(np.median([mean_phi(panel(share)) or 0 for _ in range(DRAWS)]))
    p = (int((null >= estimate).sum()) + 1) / (NULL_DRAWS + 1)
    findings: dict[str, Finding] = {
        "power": ("pass" if smallest else "fail", evidence),
        "specificity": (
            "pass" if alarms.low <= ALPHA else "fail",
            f"It fires on {alarms.count} of {DRAWS} rivals, with equal error rates and no "
            f"correlation; its nominal level is {ALPHA:.0%}.",
        ),
        "beats-surrogates": (
            "pass" if p <= ALPHA else "fail",
            f"{NULL_DRAWS} rivals give a null band of {low:.2g} to {high:.2g}; the planted "
            f"correlation is estimated at {estimate:.2g}, p = {p:.3g}.",
        ),
    }
    checks = [audited(SUBJECT, id, "DETECTOR_INADEQUATE", each) for id, each in findings.items()]
    statement = "The audit finds a correlation where one was planted"
    claim = Claim.weighed(statement, bool(smallest), alarms.low > ALPHA, grade_of(checks), evidence)
    return Ruling.on(checks, claims=[claim])


def _phi(rates: Floats) -> float:
    """The mean φ of members that one draw decides for."""
    first, second = (rates[index] for index in np.triu_indices(len(rates), 1))
    covariance = np.minimum(first, second) - first * second
    return float(np.mean(covariance / np.sqrt(first * (1 - first) * second * (1 - second))))
