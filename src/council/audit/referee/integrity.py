"""What every report prints of the referee: its rulings, its blind spots, and where trust ends."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import resources

from council.audit.referee.records import Integrity, Ruling, SelfAudit

# What `disclosure` gives on the sham catalogue. A test holds the file to that measurement.
MEASURED = resources.files("council.audit.referee") / "measured.json"


def integrity(rulings: Iterable[Ruling] = ()) -> Integrity:
    checks = []
    by_subject = {}
    for ruling in rulings:
        checks += ruling.checks
        by_subject[ruling.subject] = ruling.model_copy(update={"checks": []})
    measured = Integrity.model_validate_json(MEASURED.read_bytes())
    return measured.model_copy(update={"checks": checks, "rulings": by_subject})


def disclosure(own: SelfAudit) -> Integrity:
    through = [sham for sham in own.shams if sham.grade == "CALIBRATED"]
    quiet = sum(grade == "CALIBRATED" for grade in own.honest.values())
    return Integrity(
        blind_spots=[f"{sham.text} {sham.countermeasure}".strip() for sham in through],
        trust_chain=[
            "Each outcome rests on its seat's grade, and each grade on the referee. There is no "
            "referee above the referee: trust ends at the four things that follow.",
            "Re-execution: every run is seeded, so anyone can repeat it and compare the digests.",
            "The conformance tests, which hold each bundled seat to one contract.",
            f"Shams: the referee grades {len(own.shams) - len(through)} of {len(own.shams)} "
            f"planted shams below CALIBRATED, and {quiet} of {len(own.honest)} honest seats "
            "CALIBRATED. Those were model-written with the referee in view, so only shams that "
            "are held out from it can test it further.",
            "Declarations that no program can verify: who wrote a seat, what it was tuned on, and "
            "whether the card describes the solver.",
        ],
    )
