"""A voting seat, loaded by name so that no seat's code enters another's key."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any

from council.contract.domain import module_name
from council.contract.seat import Seat
from council.jobs.seat_file import load_seat

# A built-in seat's name, a user's file, or the validation result that holds its calibration.
Voter = str | dict[str, Any]


def open_seat(voter: Voter, domain: str) -> Seat:
    if isinstance(voter, dict):
        voting = import_module(module_of("validation", domain))
        return voting.voting_seat(voting.Validation.model_validate(voter), domain)
    if voter.endswith(".py"):
        return load_seat(Path(voter))
    return import_module(module_of(voter, domain)).SEAT


def module_of(seat: str, domain: str) -> str:
    if seat == "validation":
        return "council.seats.validation.voting"
    return module_name(domain, f"seats.{seat}")
