"""The ranges in pyproject.toml and the pins in envs/ agree."""

import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

HOME = Path(__file__).parents[1]
PROJECT = tomllib.loads((HOME / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def ranges(lines):
    requirements = map(Requirement, lines)
    return {canonicalize_name(each.name): each.specifier for each in requirements}


def versions(lines, operator):
    """The version that follows `operator` in each requirement, which must have one."""
    found = {}
    for name, specifier in ranges(lines).items():
        bounds = [Version(bound.version) for bound in specifier if bound.operator == operator]
        assert len(bounds) == 1, f"{name} needs one bound with {operator}"
        found[name] = bounds[0]
    return found


def pins(file):
    lines = (HOME / "envs" / file).read_text(encoding="utf-8").splitlines()
    return versions([line for line in lines if line and not line.startswith(("#", "-r "))], "==")


def test_the_lowest_pins_are_the_lower_bounds():
    assert pins("requirements-lowest.txt") == versions(PROJECT["dependencies"], ">=")


def test_the_usual_pins_lie_in_the_ranges():
    pinned = pins("requirements.txt")
    for name, allowed in ranges(PROJECT["dependencies"]).items():
        assert pinned[name] in allowed, name


def test_the_optional_engines_are_tested_at_their_lower_bounds():
    bounds = versions(PROJECT["optional-dependencies"]["engines"], ">=")
    assert bounds.items() <= pins("requirements-dev.txt").items()


def test_the_conda_environment_has_the_usual_pin_of_each_dependency():
    environment = yaml.safe_load((HOME / "envs/environment.yaml").read_text(encoding="utf-8"))
    from_pip = environment["dependencies"][-1]["pip"]
    pinned = pins("requirements.txt")
    expected = {name: pinned[name] for name in ranges(PROJECT["dependencies"])}
    assert versions(from_pip, "==") == expected


def test_numba_is_capped_at_the_minor_release_after_the_tested_one():
    tested = pins("requirements.txt")["numba"]
    assert f"{tested.major}.{tested.minor + 1}" not in ranges(PROJECT["dependencies"])["numba"]


def test_no_dependency_overwrites_the_files_of_a_users_mujoco():
    extras = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    names = ranges(PROJECT["dependencies"] + extras)
    assert [name for name in names if name.startswith("mujoco")] == ["mujoco"]
