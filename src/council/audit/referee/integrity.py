"""What every report prints of the referee: its rulings, its blind spots, and where trust ends."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import resources

from council.audit.referee.records import Integrity, Ruling, SelfAudit

MEASURED = resources.files("council.audit.referee") / "measured.json"


def integrity(rulings: Iterable[Ruling] = ()) -> Integrity:
    """The referee's own measurements are read from a file, which a test keeps true."""
    own = SelfAudit.model_validate_json(MEASURED.read_bytes())
    ruled = list(rulings)
    return Integrity(
        checks=[check for ruling in ruled for check in ruling.checks],
        rulings={ruling.subject: ruling.model_copy(update={"checks": []}) for ruling in ruled},
        blind_spots=[
            f"{sham.text} {sham.countermeasure}".strip()
            for sham in own.shams
            if sham.grade == "CALIBRATED"
        ],
        trust_chain=_trust_chain(own),
    )


def _trust_chain(own: SelfAudit) -> list[str]:
    caught = sum(sham.grade != "CALIBRATED" for sham in own.shams)
    quiet = sum(grade == "CALIBRATED" for grade in own.honest.values())
    return [
        "Each outcome rests on its seat's grade, and each grade on the referee. There is no "
        "referee above the referee: trust ends at the four things below.",
        "Re-execution: every run is seeded, so anyone can repeat it and compare the digests.",
        "The conformance tests, which hold each bundled seat to one contract.",
        f"Shams: the referee grades {caught} of {len(own.shams)} planted shams below CALIBRATED, "
        f"and {quiet} of {len(own.honest)} honest seats CALIBRATED. Those were model-written with "
        "the referee in view; only shams held out from it can test it further.",
        "Declarations that no program can verify: who wrote a seat, what it was tuned on, and "
        "whether the card describes the solver.",
    ]
