"""Keep this machine's paths and the user's secrets out of all that is published."""

from __future__ import annotations

import json
import re
import shlex
import sys
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, TypeVar

from council.contract.card import Card
from council.contract.record import Record

RecordT = TypeVar("RecordT", bound=Record)

HIDDEN = "(hidden)"
_SECRET = re.compile(
    r"(key|token|secret|credential)s?(?![a-z])|pass(word|wd|phrase)|licen[cs]e|authori[sz]ation"
    r"|\b(pwd?|pass|auth)\b"
)
_LOGIN = re.compile(r"://[^/\s:@]*:([^/\s]+)@")  # the password in a URL
_SHORTEST = 4  # characters. A shorter secret is not sought in other text, where it means nothing
# A path starts a word, or follows a compiler's flag or a URL's empty host. `m/s` is no path.
_START = r"(?<![\w./)\]}…*²³~-])(?P<flag>-[A-Za-z]+)?(?!(?<=:)//[^/])/+"
_FOLDERS = re.compile(_START + r"(?:[\w.@+~%-]+/+)+(?=\S)")


def without_private(record: RecordT, card: Card) -> RecordT:
    """A path in the project becomes relative, and any other keeps its last name alone."""
    secrets = sorted(set(_secrets(card)), key=len, reverse=True)
    roots = {word for word in _words_of(card) if re.fullmatch(r"/[\w.-]+/?", word)}
    # These may hold spaces, where a path in a sentence otherwise ends.
    homes = {str(Path.cwd()): ".", sys.prefix: "/python", str(Path.home()): "/home"}
    homes = dict.fromkeys(_given_folders(card), "/given") | homes

    def clean(text: str) -> str:
        for secret in secrets:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
        if "/" not in text:
            return text
        for home in sorted(homes.keys() - {"/"}, key=len, reverse=True):
            text = re.sub(rf"(?<![\w.]){re.escape(home)}(?![\w.-])", homes[home], text)
        if text in roots:
            return f"…{text}"
        return _FOLDERS.sub(r"\g<flag>…/", text)

    def cleaned(value: Any, kept: Container[str] = ()) -> Any:
        if isinstance(value, str):
            return value if value in kept else clean(value)
        if isinstance(value, dict):
            return {cleaned(key, kept): cleaned(item, kept) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item, kept) for item in value]
        return value

    data = record.model_dump(mode="json", by_alias=True)
    data["card"]["options"] = _masked(card.options)
    # A password such as "pass" must not take an outcome or a field's name with it.
    public = cleaned(data, kept=_words_of_format(record) if secrets else ())
    for key in ("command", "build", "options"):
        public["card"][key] = cleaned(data["card"][key])
    return type(record).model_validate(public)


def _words_of_format(record: Record) -> set[str]:
    """Each string in its schema, such as the names of fields and their fixed values."""
    schema = json.dumps(record.model_json_schema())
    return set(re.findall(r'"([\w -]+)"', schema))


def _is_secret(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    return bool(_SECRET.search(words))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: HIDDEN if _is_secret(key) else _masked(item) for key, item in value.items()}
    return list(map(_masked, value)) if isinstance(value, list) else value


def _given_folders(card: Card) -> Iterator[str]:
    """The folders with a space in them, of the paths that the card gives."""
    for word in _words_of(card):
        path = _FOLDERS.search(word)
        if path and " " in word:
            yield word[path.start() + len(path["flag"] or "") : word.rindex("/")]


def _words_of(card: Card) -> list[str]:
    """Each piece of text on the card, with its command and its build divided as a shell would."""
    lines = filter(None, (card.command, card.build))
    words = list(_texts(card.model_dump(exclude={"command", "build"})))
    for line in lines:
        words += _words(line)
    return words


def _secrets(card: Card) -> Iterator[str]:
    """The values of such options: on the card, or among any words that it hands on."""
    found = list(_secret_values(card.options))
    words = _words_of(card)
    for text in _texts(card.options):
        words += _words(text)
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name, equals, value = word.partition("=")
        if _is_secret(name) and equals:
            found.append(value)
        elif _is_secret(name) and name.startswith("-"):
            found.append(following)
        found += _LOGIN.findall(word)
    return (secret for secret in found if len(secret) >= _SHORTEST)


def _words(line: str | list[str]) -> list[str]:
    try:
        return shlex.split(line) if isinstance(line, str) else line
    except ValueError:
        return str(line).split()


def _secret_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if _is_secret(key):
                yield from _texts(item)
            else:
                yield from _secret_values(item)
    elif isinstance(value, list):
        for item in value:
            yield from _secret_values(item)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)
