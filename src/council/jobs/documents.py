"""YAML files read into records, with errors that name the file, the line and the remedy."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from yamlcore import CoreLoader  # YAML 1.2: 1e4 is a number, 010 is ten and `no` is text

from council.errors import InputError

# Conventions, far above what a config needs.
MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # with every alias written out
MAX_DEPTH = 32

_SHOWN_ERRORS = 10

Place = tuple[str | int, ...]
T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
_TYPED = ("null", "bool", "int", "float")


@dataclass(frozen=True)
class Document:
    """Plain data, and where each value stands in its file."""

    source: str
    data: Any
    lines: Mapping[Place, int] = field(default_factory=dict)

    def error(self, place: Place, message: str) -> InputError:
        line = self._line(place)
        where = f"{self.source}, line {line}" if line else self.source
        if not place:
            return InputError(f"{where}: {message}")
        keys = ".".join(map(str, place))
        return InputError(f"{where}: {keys}: {message}")

    def _line(self, place: Place) -> int | None:
        """The line of that value, or else of the nearest one that holds it."""
        while place:
            if place in self.lines:
                return self.lines[place]
            place = place[:-1]
        return None

    def parse(self, kind: type[T], place: Place = (), data: Any = None) -> T:
        """The value at `place`, or `data` in its stead, as a `kind`."""
        data = _at(self.data, place) if data is None else data
        adapter = TypeAdapter(kind)
        try:
            record = adapter.validate_python(data)
        except ValidationError as invalid:
            problems: dict[Place, str] = {}
            for detail in invalid.errors():
                key, advice = _explain(detail, data, kind)
                if key in problems:
                    advice = f"{problems[key]}; or: {advice}"
                problems[key] = advice
            errors = [str(self.error(place + key, advice)) for key, advice in problems.items()]
            raise InputError("\n".join(errors[:_SHOWN_ERRORS])) from None
        for key in _truths_read_as_numbers(data, adapter.dump_python(record), place):
            raise self.error(key, "give a number, not true or false")
        return record


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the path") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes; move its data into tables")
    return read_text(content, str(path))


def read_text(content: str | bytes, source: str) -> Document:
    try:
        root = yaml.compose(content, CoreLoader)
        lines: dict[Place, int] = {}
        return Document(source, _plain(root, (), lines) if root else {}, lines)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: {error.problem}; correct the YAML there") from None
    except yaml.YAMLError:
        raise InputError(f"{source} is not plain text; save it as UTF-8") from None
    except (ValueError, OverflowError):
        raise InputError(f"{source} has a \\U escape that is no character; correct it") from None
    except RecursionError:
        raise InputError(f"{source} nests deeper than {MAX_DEPTH} levels; flatten it") from None


def retyped(data: Any, documents: Iterable[str]) -> Any:
    """`data`, which another reader made of the documents, with the types that they give it.

    A piece of text becomes a number or a truth only if the documents spell it so without quotes.
    """
    bare: set[str] = set()
    for text in documents:
        with suppress(yaml.YAMLError):
            scalars = (token for token in yaml.scan(text) if isinstance(token, yaml.ScalarToken))
            bare.update(token.value for token in scalars if token.plain)

    def typed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: typed(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(typed, value))
        if isinstance(value, str) and value in bare:
            tag = CoreLoader("").resolve(yaml.ScalarNode, value, (True, False))
            if tag.removeprefix(_TAG) in _TYPED:
                return read_text(value, "the given config").data
        return value

    return typed(data)


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    if len(lines) > MAX_VALUES or len(place) > MAX_DEPTH:
        raise _refusal(node, f"over {MAX_VALUES:,} values or {MAX_DEPTH} levels are too many")
    lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, place, lines)
    kind = node.tag.removeprefix(_TAG)
    if kind == "str":
        if "\0" in node.value or re.search("[\ud800-\udfff]", node.value):
            raise _refusal(node, "this text holds a character that no file can")
        return node.value
    if kind in _TYPED:
        with suppress(ValueError, KeyError, IndexError):  # the tag was given, and does not fit
            return CoreLoader("").construct_object(node)
    raise _refusal(node, f"{node.value!r:.60} is tagged {node.tag}, but only plain values are read")


def _mapping(node: yaml.MappingNode, place: Place, lines: dict[Place, int]) -> dict[str, Any]:
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal(key, "a key must be a word")
        if key.value in own:
            first = lines[*place, key.value]
            raise _refusal(key, f"`{key.value}` is given a second time, after line {first}")
        lines[*place, key.value] = key.start_mark.line + 1
        own[key.value] = _plain(value, (*place, key.value), lines)
    bases = own.pop("<<", [])
    if not isinstance(bases, list):
        bases = [bases]
    for base in bases:
        if not isinstance(base, dict):
            raise _refusal(node, "`<<` merges only mappings")
        merged = base | merged
    return merged | own


def _at(data: Any, place: Place) -> Any:
    for key in place:
        data = data[key]
    return data


def _explain(detail: ErrorDetails, data: Any, kind: Any) -> tuple[Place, str]:
    """The place as the user wrote it, without the names that pydantic gives to a union's arms."""
    place: Place = ()
    for key in detail["loc"]:
        value = _at(data, place)
        keys = range(len(value)) if isinstance(value, list) else value
        if isinstance(value, dict | list) and key in keys:
            place += (key,)
    if detail["type"] == "missing":
        return (*place, detail["loc"][-1]), "this is required; add it"
    if detail["type"] == "extra_forbidden":
        known = _keys(kind, place[:-1])
        near = difflib.get_close_matches(str(place[-1]), known, n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"choose from {', '.join(known)}"
        return place, f"unknown key; {advice}"
    if detail["type"] in ("model_type", "dict_type"):
        return place, "give `key: value` pairs"
    if detail["type"] in ("tuple_type", "list_type"):
        return place, "give a list, as in [a, b]"
    advice = detail["msg"].removeprefix("Value error, ").replace("Input should be", "give")
    if isinstance(detail["input"], dict | list) or detail["type"] == "value_error":
        return place, advice
    return place, f"{advice}, not {detail['input']!r:.60}"


def _keys(kind: Any, place: Place) -> list[str]:
    """The keys that a `kind` accepts at a place within it."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {info.alias or name: info for name, info in kind.model_fields.items()}
        if not place:
            return list(fields)
        if place[0] not in fields:
            return []
        return _keys(fields[str(place[0])].annotation, place[1:])
    # A container's key or index takes up one step of the place. A union takes up none.
    is_container = getattr(kind, "__origin__", None) in (dict, list, tuple)
    inner_place = place[1:] if is_container else place
    keys = []
    for part in get_args(kind):
        keys += _keys(part, inner_place)
    return keys


def _truths_read_as_numbers(given: Any, read: Any, place: Place) -> Iterator[Place]:
    if isinstance(given, bool) and isinstance(read, int | float) and not isinstance(read, bool):
        yield place
    elif isinstance(given, dict) and isinstance(read, dict):
        for key in given.keys() & read.keys():
            yield from _truths_read_as_numbers(given[key], read[key], (*place, key))
    elif isinstance(given, list) and isinstance(read, list | tuple):
        for number, pair in enumerate(zip(given, read, strict=False)):
            yield from _truths_read_as_numbers(*pair, (*place, number))
