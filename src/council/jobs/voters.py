"""A voting seat, loaded by name so that no seat's code enters another's key."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from council.contract.seat import Seat
from council.jobs.seat_file import load_seat

# A built-in seat's name, a user's file, or the validation result that holds its calibration.
Voter = str | dict[str, Any]


def open_seat(voter: Voter) -> Seat:
    if isinstance(voter, dict):
        voting = import_module(module_of("validation"))
        return voting.voting_seat(voting.Validation.model_validate(voter))
    return load_seat(Path(voter)) if voter.endswith(".py") else import_module(module_of(voter)).SEAT


def module_of(seat: str) -> str:
    if seat == "validation":
        return "council.seats.validation.voting"
    return f"council.domains.particles.seats.{seat}"
