"""An edit is shown on the user's own lines, and means what was tested."""

import ast

import pytest

from council.diagnosis.listing import listed
from council.diagnosis.records import Lead
from council.diagnosis.trees import places

SOURCE = '''\
def step(x, v, dt):
    """é"""
    pull = (
        1e-3 * x["ü"]  # the spring
        - 2 * v
    )
    v += dt * pull
    x += dt * v
    if dt:
        v = 0
'''


def lead(old, new, statements=1):
    texts = [ast.unparse(place.node) for place in places(ast.parse(SOURCE))]
    node = texts.index(old)
    return Lead(file="a.py", node=node, text=new, statements=statements, evidence="all-checks")


@pytest.mark.parametrize(
    ("old", "new", "line", "edit"),
    [
        ("0.001 * x['ü'] - 2 * v", "0.001 * x['ü'] + 2 * v", 5, ["-- 2 * v", "++ 2 * v"]),
        ("x['ü']", "-x['ü']", 4, ['-1e-3 * x["ü"] # the spring', '+1e-3 * -x["ü"] # the spring']),
        ("2", "dt + 1", 5, ["-- 2 * v", "+- (dt + 1) * v"]),
        ("v += dt * pull", "pass", 7, ["-v += dt * pull"]),
        ("v = 0", "pass", 10, ["-v = 0", "+pass"]),
    ],
)
def test_only_what_changes_is_rewritten(old, new, line, edit):
    suspect = listed(SOURCE, lead(old, new))
    lines = [text[0] + " ".join(text[1:].split()) for text in suspect.edit.split("\n")]
    assert (suspect.line, lines) == (line, edit)


def test_two_statements_change_places():
    suspect = listed(SOURCE, lead("v += dt * pull", "x += dt * v\nv += dt * pull", statements=2))
    assert suspect.edit.split("\n")[2:] == ["+    x += dt * v", "+    v += dt * pull"]


def test_a_lead_follows_its_line_past_new_comments_and_docstrings():
    moved = '"""More."""\n# and more\n' + SOURCE.replace('    """é"""\n', "")
    suspect = listed(moved, lead("dt * v", "v"))
    assert (suspect.line, suspect.code) == (9, "x += dt * v")


@pytest.mark.parametrize(
    ("old", "new", "statements", "line", "edit"),
    [
        ("x += dt * v", "x += dt * v\nt += dt", 1, 8, "+    t += dt"),
        ("if dt:\n    v = 0", "if dt:\n    v = 0\n    y = 1", 2, 11, "-    y = 1\n+        y = 1"),
    ],
)
def test_a_statement_is_added_or_indented(old, new, statements, line, edit):
    suspect = listed(SOURCE + "    y = 1\n", lead(old, new, statements))
    assert (suspect.line, suspect.edit) == (line, edit)
