"""All that a Python solver could remember from one planted item to the next.

A fork costs three times what a quick solver's item does. So items share a process where the solver
can keep state only in objects that are plain to see, and only while those stay as they were.
"""

from __future__ import annotations

import gc
import operator
import re
import sys
import types
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from council.mutation.sources import Sources, resolved

# Libraries in which a solver keeps no state, but for the parts that `_UNSEEN` names.
_STATELESS = {
    *("council", "llvmlite", "numba", "numpy", "scipy", "__future__", "abc", "bisect", "cmath"),
    *("collections", "concurrent", "contextlib", "copy", "dataclasses", "enum", "functools"),
    *("hashlib", "itertools", "marshal", "math", "numbers", "operator", "os", "pathlib"),
    *("sys", "types", "typing"),
}
# Hidden generators and compiled integrators, and ways to write outside an array.
_UNSEEN = re.compile(
    rb"random|scipy.*\b(stats|integrate)\b|ctypeslib|as_strided|[cf]array\(|boundscheck *= *False"
)
_CONSTANTS = (
    *(str, bytes, int, float, complex, range, slice, np.number, np.bool_, np.dtype),
    *(types.CodeType, types.ModuleType, types.GetSetDescriptorType, types.MemberDescriptorType),
)
_COMPILERS = ("typing", "llvmlite", "numba.core", "numba.np.ufunc")  # whose objects describe code
_CACHE: Any = type(cache(len))
# Types written in C, whose whole state the garbage collector can see.
_OPEN = {
    *(object, type, dict, list, tuple, set, frozenset, partial, property, staticmethod),
    *(classmethod, _CACHE, types.FunctionType, types.BuiltinFunctionType),
    *(types.MethodType, types.CellType, types.SimpleNamespace, types.MappingProxyType),
    *(types.GenericAlias, types.UnionType),
}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # a class statement gives the first flag alone
_MOST_BYTES = 2**24  # of arrays, past which comparing them costs more than a fork


def restorer(sources: Sources, options: object) -> Callable[[], bool] | None:
    """A function that drops what caches have gained since now, and says if all is then as it was.

    None for a solver with state that cannot be seen.
    """
    hidden = sources.libraries - _STATELESS or any(map(_UNSEEN.search, sources.text.values()))
    modules = {} if hidden else _modules(sources)
    # A file that is imported later would bring state of its own.
    whole = modules and set(modules.values()) == set(sources.text)
    found = _reachable(modules, options) if whole else None
    return _Footprint(found).restore if found else None


def unbound_caches(sources: Sources) -> None:
    """Have the solver's `lru_cache` functions evict nothing, so that they can be put back."""
    unbounded = cache(lambda old: lru_cache(None, old.cache_parameters()["typed"])(old.__wrapped__))
    for space in map(vars, _modules(sources)):
        for name, value in list(space.items()):
            if type(value) is _CACHE and value.cache_parameters()["maxsize"]:
                space[name] = unbounded(value)


class _Footprint:
    def __init__(self, objects: list[Any]) -> None:
        self._arrays = [each for each in objects if type(each) is np.ndarray]
        self._holders = [each for each in objects if type(each) not in (tuple, np.ndarray)]
        self._sized = [each for each in objects if isinstance(each, dict | list | set)]
        self._dicts = [(each, len(each)) for each in objects if type(each) is dict]
        self._held, self._values = self._look()

    def restore(self) -> bool:
        for entries, size in self._dicts:
            while len(entries) > size:
                entries.popitem()
        held, values = self._look()
        return values == self._values and all(map(operator.is_, held, self._held))

    def _look(self) -> tuple[list[object], list[object]]:
        keys = chain.from_iterable(entries for entries, _ in self._dicts)
        held = [*gc.get_referents(*self._holders), *keys]
        contents = [(array.shape, array.flags.num, array.tobytes()) for array in self._arrays]
        return held, [len(held), *map(len, self._sized), *contents]


def _modules(sources: Sources) -> dict[types.ModuleType, Path]:
    """The solver's own. A user's are kept out of `sys.modules` while the solver is not running."""
    if not (names := {path.name for path in sources.text}):
        return {}
    every = chain(gc.get_objects(), sys.modules.values())
    files = {m: vars(m).get("__file__") or "" for m in every if type(m) is types.ModuleType}
    named = {m: resolved(file) for m, file in files.items() if file.rpartition("/")[2] in names}
    return {module: path for module, path in named.items() if path in sources.text}


def _reachable(modules: Iterable[types.ModuleType], options: object) -> list[Any] | None:
    """What the modules hold, short of libraries' own objects. None if any of it is opaque."""
    own = set(modules)
    spaces = [
        vars(module)
        for name, module in list(sys.modules.items())
        if isinstance(module, types.ModuleType) and module not in own and name != "__main__"
    ]
    seen = {id(each) for space in spaces for each in (space, *space.values())}
    seen |= {id(vars(module).get(name)) for module in own for name in ("__spec__", "__loader__")}
    pending, found = [options, *map(vars, own)], []
    while pending:
        if id(each := pending.pop()) in seen:
            continue
        seen.add(id(each))
        if _is_constant(type(each)):
            continue
        if not _is_open(each):
            return None
        found.append(each)
        pending += gc.get_referents(each)
    size = sum(each.nbytes for each in found if type(each) is np.ndarray)
    return found if size <= _MOST_BYTES else None


def _is_constant(kind: type) -> bool:
    return (
        issubclass(kind, _CONSTANTS)
        or kind.__module__.startswith(_COMPILERS)
        or kind.__name__ == "_tuplegetter"  # a field of a named tuple
    )


def _is_open(each: object) -> bool:
    if type(each) is np.ndarray:
        return not each.dtype.hasobject
    return all(
        kind in _OPEN or kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE
        for kind in type(each).__mro__
    )
