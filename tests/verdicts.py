"""Small verdicts for the report's tests."""

from pathlib import Path

from council.audit.referee.records import Integrity, Ruling
from council.contract.check import Check
from council.contract.particles.card import ParticleCard
from council.report.assemble import assemble
from council.report.verdict import Examined

STORED = Path(__file__).parent / "report" / "verdict-format-1.json"
CARD = ParticleCard(python="mine.py", order=4, features=("springs", "tethers"))
REACH = {
    "steps": (8, 2048),
    "nodes": (1, 70),
    "position": (1, 90),
    "speed": (1, 95),
    "displacement": (0, 0.1),
    "dt": (1e-4, 0.5),
    "mass": (0.5, 2),
    "spring": (0.25, 4),
    "threads": (1, 2),
}
VOTING = ("manufactured", "metamorphic", "conservation", "differential")


def check(id="a", outcome="pass", **fields):
    defaults = {"measured": 1.0, "limit": 2.0, "unit": "m", "message": f"Check {id} ran."}
    return Check(id=id, outcome=outcome, **defaults | fields)


def graded(**grades):
    rulings = {
        seat: Ruling(subject=seat, grade=grade, sentence=f"{grade}; by fiat.", checks=[])
        for seat, grade in (dict.fromkeys(VOTING, "CALIBRATED") | grades).items()
    }
    return Integrity(rulings=rulings)


def verdict(checks=None, **records):
    """Each of the four seats passes one check, unless `checks` gives it others."""
    checks = {seat: [check()] for seat in VOTING} | (checks or {})
    seats = {
        seat: Examined(question="Is it so?", blind_spot="All else.", checks=own, reach=REACH)
        for seat, own in checks.items()
    }
    return assemble(**{"solver": "mine", "version": "abc", "card": CARD, "seats": seats} | records)
