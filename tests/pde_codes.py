"""PDE codes as users write them, and the faults that they make, as edits of their text."""

from pathlib import Path

import yaml
from yamlcore import CoreLoader

from council.domains.pde.card import PdeCard
from council.domains.pde.solver import PdeSolver

CODES = Path(__file__).parent / "domains/pde/codes"
CARDS = yaml.load((CODES / "cards.yaml").read_text("utf-8"), CoreLoader)
FAULTS = {
    fault["name"]: fault for fault in yaml.load((CODES / "faults.yaml").read_text(), CoreLoader)
}


def text_of(name, old="", new=""):
    text = (CODES / f"{name}.py").read_text("utf-8")
    assert not old or text.count(old) == 1, old
    return text.replace(old, new) if old else text


def card_of(name, **claims):
    return PdeCard(python="mine.py", **CARDS[name] | claims)


def code(name, old="", new="", **claims):
    namespace = {}
    exec(text_of(name, old, new), namespace)
    return PdeSolver(namespace["solve"], card_of(name, **claims))


def faulty(name, **claims):
    fault = FAULTS[name]
    return code(fault["solver"], fault["old"], fault["new"], **claims)
