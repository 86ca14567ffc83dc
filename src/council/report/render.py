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
    for column in zip(*rows, strict=True):
        texts = [c.striptags() if isinstance(c, Markup) else str(c) for c in column if c != ""]
        if not texts:
            kinds.append("")
        elif any(len(text) > _PROSE for text in texts):
            kinds.append("prose")
        else:
            kinds.append("number" if kinds and all(map(_NUMBER.match, texts)) else "tight")
    return kinds


def _edited(text: str) -> list[tuple[str, str, str]]:
    """Each side of "before → after", cut into what comes first, what differs and the rest."""
    sides = [re.findall(r"[\w.]+|.", side) for side in text.split(" → ", 1)]
    same = [len(set(tokens)) == 1 for tokens in zip(*sides, strict=False)]
    head = [*same, False].index(False)
    ends = [len(set(tokens)) == 1 for tokens in zip(*(s[head:][::-1] for s in sides), strict=False)]
    tail = [*ends, False].index(False)
    return [
        ("".join(s[:head]), "".join(s[head : len(s) - tail]), "".join(s[len(s) - tail :]))
        for s in sides
    ]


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
