"""A user's seat: one Python file that defines SEAT."""

from __future__ import annotations

import re
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from council.contract.card import Card, card_type
from council.contract.check import Check
from council.contract.domain import DEFAULT, DOMAINS
from council.contract.run import BaseRun
from council.contract.seat import BUILT_IN, Channels, Effort, Seat, Trial
from council.errors import InputError
from council.modules import PACKAGE

NAME = r"[a-z][a-z0-9_-]{0,40}"
RESERVED = (*BUILT_IN, "council", "independence")  # other subjects of the report
# Conventions, so that a seat's mistake cannot keep a run going for ever.
MOST_TRIALS = 10_000
MOST_ROUNDS = 100
MOST_STEPS = {"short": 200_000, "standard": 100_000_000, "thorough": 100_000_000}


def new_seat(name: str, folder: Path) -> Path:
    """Write the file to fill in, and return its path."""
    if not re.fullmatch(NAME, name) or name in RESERVED:
        raise InputError(
            f"{name!r} cannot name a seat; give lower-case letters, digits, _ and -, starting "
            f"with a letter, and none of {', '.join(RESERVED)}"
        )
    path = folder / f"{name}.py"
    template = PACKAGE / "domains" / DEFAULT / "templates" / "seat.py"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(template.read_text(encoding="utf-8").replace('"NAME"', f'"{name}"'))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; choose another name") from None
    return path


def load_seat(path: Path) -> Seat:
    """The seat takes its file's name. Whatever its code raises becomes an `InputError`."""
    if not path.is_file():
        raise InputError(f"there is no file {path}; `council new-seat NAME` writes one")
    for folder in (path.parent.resolve(), Path.cwd()):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # bytecode goes by dates, and would outlive some edits
    with _blamed_on(path):
        seat = runpy.run_path(str(path)).get("SEAT")
    if not isinstance(seat, Seat):
        raise InputError(f"{path} must define SEAT = Seat(...); `council new-seat` shows how")
    if not (isinstance(seat.question, str) and isinstance(seat.blind_spot, str)):
        raise InputError(f"{path}: give `question` and `blind_spot` as text")
    if not isinstance(seat.channels, Channels):
        raise InputError(f"{path}: give `channels` as Channels(...), from council.contract.seat")
    if seat.domain not in DOMAINS:
        raise InputError(f"{path}: `domain` is {seat.domain!r}; choose from {DOMAINS}")
    cards = card_type(seat.domain)
    features = () if seat.features is None else seat.features
    claims = ("families", seat.families, cards.FAMILIES), ("features", features, cards.FEATURES)
    for field, given, known in claims:
        if not isinstance(given, tuple | list) or any(each not in known for each in given):
            raise InputError(f"{path}: `{field}` is {given!r}; give a tuple from {known}")

    def plan(card: Card, effort: Effort) -> list[Trial]:
        if "TODO" in f"{seat.question} {seat.blind_spot}":
            return [Trial.not_applicable("unfinished", _unfinished(path))]
        if card.domain != seat.domain:
            return [Trial.not_applicable("domain", f"The seat is for `domain: {seat.domain}`.")]
        with _blamed_on(path):
            trials = list(islice(seat.plan(card, effort), MOST_TRIALS + 1))
            if not 0 < len(trials) <= MOST_TRIALS:
                raise InputError(f"`plan` must yield 1 to {MOST_TRIALS:,} trials")
            guarded = [_guarded(trial, path, card, effort, 0) for trial in trials]
            _require_affordable([run for trial in guarded for run in trial.runs], effort)
            return guarded

    return replace(seat, name=path.stem, plan=plan)


def _unfinished(path: Path) -> str:
    return f"The seat is unfinished, so it has no vote; fill in each TODO in {path.name}."


def _guarded(trial: Trial, path: Path, card: Card, effort: Effort, rounds: int) -> Trial:
    if not (isinstance(trial, Trial) and isinstance(trial.id, str) and trial.id):
        raise InputError(f"`plan` must yield Trial(id, scene, runs, judge), not {trial!r:.60}")
    if not (isinstance(trial.scene, str) and isinstance(trial.cause, str)):
        raise InputError(f"give the `scene` and `cause` of {trial.id} as text, for people to read")
    if rounds > MOST_ROUNDS:
        raise InputError(f"{trial.id} goes on for over {MOST_ROUNDS} rounds; return a Check")
    runs = tuple(trial.runs)  # a generator would be used up here, and leave the judge nothing
    for run in runs:
        if not (isinstance(run, BaseRun) and card.domain == run.DOMAIN):
            raise InputError(
                f"the runs of {trial.id} must each be a run of `domain: {card.domain}`"
            )
        run.require_sound(trial.id)
        if run.engine not in (None, *card.REFERENCES):
            raise InputError(
                f"{trial.id} names the engine {run.engine!r}; choose from {card.REFERENCES}"
            )
    _require_affordable(runs, effort)

    def judge(solutions: Sequence[Any]) -> Check | Trial:
        with _blamed_on(path):
            try:
                said = trial.judge(solutions)
            except NotImplementedError:
                return Check(outcome="not-applicable", message=_unfinished(path))
            if isinstance(said, Trial):
                return _guarded(said, path, card, effort, rounds + 1)
            if not isinstance(said, Check):
                raise InputError(f"the judge of {trial.id} must return a Check, not {said!r:.60}")
            return Check.model_validate(dict(said))  # `showing` takes its values unchecked

    return replace(trial, runs=runs, judge=judge)


def _require_affordable(runs: Sequence[BaseRun], effort: Effort) -> None:
    steps = sum(run.steps for run in set(runs) if not run.engine)
    if steps > MOST_STEPS[effort]:
        raise InputError(
            f"its {effort} plan takes {steps:,} steps; plan at most {MOST_STEPS[effort]:,}"
        )


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise InputError(f"{error.filename or path}:{error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}:{own[-1]}" if own else path
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{place}: {kind}{error}") from None
