"""Rewrite a file so that its functions report the value of each expression."""

from __future__ import annotations

import ast

from council.diagnosis.trees import places

NOTE = "__note_value__"  # it takes the file, the function, the expression's text, and its value
_NOTED = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp | ast.IfExp


def note_values(file: str, tree: ast.Module) -> None:
    noted = []
    for place in places(tree):
        is_read = isinstance(getattr(place.node, "ctx", ast.Load()), ast.Load)
        is_pattern = isinstance(place.statement, ast.Match)
        if place.functions and isinstance(place.node, _NOTED) and is_read and not is_pattern:
            noted.append((place, ast.unparse(place.node)))
    for place, text in noted:
        labels = [ast.Constant(each) for each in (file, place.functions[-1], text)]
        call = ast.Call(ast.Name(NOTE, ast.Load()), [*labels, place.node], [])
        for node in (call, call.func, *labels):
            ast.copy_location(node, place.node)
        held = getattr(place.holder, place.field)
        if isinstance(held, list):
            held[held.index(place.node)] = call
        else:
            setattr(place.holder, place.field, call)
