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
from council.report import account, trust, wording
from council.report.animation import animation
from council.report.plain import what_is_wrong
from council.report.weakest import is_unreliable, shortfall

_NUMBER = re.compile(r"[-+−±<≤≥]? ?\d|[–—]$")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])")
_QUOTED = re.compile(r"`([^`]+)`")
_EXPONENT = re.compile(r"\b[\d.]+e-\d+")
_WHOLE = r'<span class="whole">\g<0></span>'
# Of a list, or a heading's underline.
_BLOCK_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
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
    return _marked(text.split(" → ", 1))


def _marked(before_and_after: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each of them, cut into what comes first, what differs and the rest."""
    sides = [re.findall(r"[\w.]+|.", side) for side in before_and_after]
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
    return Markup(_EXPONENT.sub(_WHOLE, coded))


def _unbroken(cell: object) -> Markup:
    """Plain text with no line broken at an exponent's minus sign. Markup is left as it is."""
    if isinstance(cell, Markup):
        return cell
    return Markup(_EXPONENT.sub(_WHOLE, str(escape(cell))))


class _Markdown(str):
    """Text that is escaped already."""


def _indented(code: str) -> _Markdown:
    """A line of a block of code, in which nothing is markup."""
    return _Markdown("    " + " ".join(code.splitlines()))


def _with_code(text: str) -> _Markdown:
    """With `names` set as code."""
    pieces = _QUOTED.split(" ".join(text.split()))
    for number, piece in enumerate(pieces):
        pieces[number] = f"`{piece}`" if number % 2 else _MARKDOWN.sub(r"\\\g<0>", piece)
    return _Markdown("".join(pieces))


def _markdown(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    text = _MARKDOWN.sub(r"\\\g<0>", " ".join(str(value).split()))
    return _BLOCK_START.sub(r"\1\\\2", text)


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
        account=account,
        trust=trust,
        animation=animation,
        what_is_wrong=what_is_wrong,
        is_unreliable=is_unreliable,
        shortfall=shortfall,
        column_kinds=_column_kinds,
    )
    environment.filters.update(
        amount=words.amount,
        count=words.count,
        edited=_edited,
        sentence=_sentence,
        marked=_marked,
        unbroken=_unbroken,
        indented=_indented,
        with_code=_with_code,
    )
    return environment


_MARKUP = _environment(autoescape=True)
_TEXT = _environment(finalize=_markdown)
