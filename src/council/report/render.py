"""Fill the templates. Whatever comes from a user is escaped for the format that it lands in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from council import words
from council.audit.grade import MEANINGS
from council.contract import parts
from council.report import wording
from council.report.weakest import shortfall, weakest

_NUMBER = re.compile(r"[-+−±<≤≥]? ?\d|[–—]$")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])")
_QUOTED = re.compile(r"`([^`]+)`")
_EXPONENT = re.compile(r"\b[\d.]+e-\d+")
_PROSE = 38  # characters: a longer cell may wrap


def render(template: str, **values: Any) -> str:
    environment = _TEXT if template.endswith(".md") else _MARKUP
    return words.printable(environment.get_template(template).render(values))


def _column_kinds(rows: Sequence[Sequence[object]]) -> list[str]:
    """For each column "prose", "number", "tight" or, if empty, "". The first names the rows."""
    kinds = []
    for index, column in enumerate(zip(*rows, strict=True)):
        texts = [_shown_text(cell) for cell in column if cell != ""]
        if not texts:
            kinds.append("")
        elif any(len(text) > _PROSE for text in texts):
            kinds.append("prose")
        elif index > 0 and all(_NUMBER.match(text) for text in texts):
            kinds.append("number")
        else:
            kinds.append("tight")
    return kinds


def _shown_text(cell: object) -> str:
    return cell.striptags() if isinstance(cell, Markup) else str(cell)


def _edited(text: str) -> list[tuple[str, str, str]]:
    """Each side of "before → after", cut into what comes first, what differs and the rest."""
    sides = [re.findall(r"[\w.]+|.", side) for side in text.split(" → ", 1)]
    start = _common_start(sides)
    rests_backwards = [tokens[start:][::-1] for tokens in sides]
    common_end = _common_start(rests_backwards)
    pieces = []
    for tokens in sides:
        end = len(tokens) - common_end
        pieces.append(("".join(tokens[:start]), "".join(tokens[start:end]), "".join(tokens[end:])))
    return pieces


def _common_start(sides: Sequence[Sequence[str]]) -> int:
    """The number of tokens with which all sides begin alike."""
    length = 0
    for tokens in zip(*sides, strict=False):
        if len(set(tokens)) > 1:
            break
        length += 1
    return length


def _sentence(text: str) -> Markup:
    """With `names` set as code, and no line broken at an exponent's minus sign."""
    coded = _QUOTED.sub(r"<code>\1</code>", str(escape(text)))  # a Markup would escape the tags
    return Markup(_EXPONENT.sub(r'<span class="whole">\g<0></span>', coded))


def _markdown(value: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(str(value).split()))


def _environment(**options: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("council.report"),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.globals.update(
        say=wording,
        words=words,
        wording_of=parts.wording,
        meanings=MEANINGS,
        weakest=weakest,
        shortfall=shortfall,
        column_kinds=_column_kinds,
    )
    environment.filters.update(
        amount=words.amount, count=words.count, edited=_edited, sentence=_sentence
    )
    return environment


_MARKUP = _environment(autoescape=True)
_TEXT = _environment(finalize=_markdown)
