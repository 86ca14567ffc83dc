"""The kinds of problem that the council knows. Each is a folder under `domains`.

A domain's modules are loaded by name, so that one domain's code never enters another's results.
`parts` says what each module must define.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

DOMAINS = ("particles", "ode", "pde")
DEFAULT = "particles"


def module_name(domain: str, part: str) -> str:
    return f"council.domains.{domain}.{part}"


def load(domain: str, part: str) -> Any:
    return import_module(module_name(domain, part))
