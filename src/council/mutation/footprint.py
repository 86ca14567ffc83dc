"""All that a Python parent could remember from one planted item to the next.

A fork costs three times what a quick parent's item does. So items share a process where the parent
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
from typing import Any, NamedTuple

import numpy as np

from council.mutation.sources import FileSet, Sources, file_of, resolved
from council.transports.python import USERS_MODULES

# Libraries in which a solver keeps no state, but for the parts that `_UNSEEN` names.
_STATELESS = {
    *("council", "llvmlite", "numba", "numpy", "scipy", "__future__", "abc", "bisect", "cmath"),
    *("collections", "concurrent", "contextlib", "copy", "dataclasses", "enum", "functools"),
    *("hashlib", "itertools", "marshal", "math", "numbers", "operator", "os", "pathlib"),
    *("sys", "threading", "types", "typing"),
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
# CPython's flags of a type. A class statement gives the first alone.
_HEAP_TYPE = 1 << 9
_IMMUTABLE_TYPE = 1 << 8
_MOST_BYTES = 2**24  # of arrays, past which comparing them costs more than a fork; a convention


def restorer(sources: Sources, options: object) -> Callable[[], bool] | None:
    """A function that drops what caches have gained since now, and says if all is then as it was.

    None for a parent with state that cannot be seen.
    """
    if _may_hide_state(sources):
        return None
    modules = _modules(sources)
    # A file that is imported later would bring state of its own.
    if not modules or set(modules.values()) != set(sources.text):
        return None
    objects = _reachable(modules, options)
    if not objects:
        return None
    return _Footprint(objects).restore


def uses_other_libraries(sources: Sources) -> bool:
    """Others than those whose ways are known here."""
    return not sources.libraries <= _STATELESS


def _may_hide_state(sources: Sources) -> bool:
    if uses_other_libraries(sources):
        return True
    return any(_UNSEEN.search(text) for text in sources.text.values())


def unbound_caches(sources: Sources) -> None:
    """Have the parent's `lru_cache` functions evict nothing, so that they can be put back."""

    @cache  # so that a function with two names still has one cache
    def unbounded(bounded: Any) -> Any:
        typed = bounded.cache_parameters()["typed"]
        return lru_cache(maxsize=None, typed=typed)(bounded.__wrapped__)

    for module in _modules(sources):
        namespace = vars(module)
        for name, value in list(namespace.items()):
            if type(value) is _CACHE and value.cache_parameters()["maxsize"]:
                namespace[name] = unbounded(value)


class _Snapshot(NamedTuple):
    held: list[object]  # compared by identity
    values: list[object]  # sizes and the contents of arrays, compared by equality


class _Footprint:
    def __init__(self, objects: list[Any]) -> None:
        self._arrays = [each for each in objects if type(each) is np.ndarray]
        self._holders = [each for each in objects if type(each) not in (tuple, np.ndarray)]
        self._sized = [each for each in objects if isinstance(each, dict | list | set)]
        self._dicts = [each for each in objects if type(each) is dict]
        self._dict_sizes = [len(entries) for entries in self._dicts]
        self._before = self._snapshot()

    def restore(self) -> bool:
        for entries, size in zip(self._dicts, self._dict_sizes, strict=True):
            while len(entries) > size:
                entries.popitem()
        now = self._snapshot()
        if now.values != self._before.values:
            return False
        return all(map(operator.is_, now.held, self._before.held))

    def _snapshot(self) -> _Snapshot:
        keys = chain.from_iterable(self._dicts)
        held = [*gc.get_referents(*self._holders), *keys]
        contents = [(array.shape, array.flags.num, array.tobytes()) for array in self._arrays]
        return _Snapshot(held, [len(held), *map(len, self._sized), *contents])


def _modules(sources: Sources) -> dict[types.ModuleType, Path]:
    """The parent's own. A user's are kept out of `sys.modules` while the parent is not running."""
    if not sources.text:
        return {}
    files = FileSet(sources.text)
    modules = {}
    for each in [*USERS_MODULES, *sys.modules.values()]:
        if type(each) is types.ModuleType and file_of(each) in files:
            modules[each] = resolved(file_of(each))
    return modules


def _reachable(modules: Iterable[types.ModuleType], options: object) -> list[Any] | None:
    """What the modules hold, short of libraries' own objects. None if any of it is opaque."""
    own = set(modules)
    seen = _library_ids(own)
    pending = [options, *map(vars, own)]
    found: list[Any] = []
    while pending:
        each = pending.pop()
        if id(each) in seen:
            continue
        seen.add(id(each))
        if _is_constant(type(each)):
            continue
        if not _is_open(each):
            return None
        found.append(each)
        pending += gc.get_referents(each)
    array_bytes = sum(each.nbytes for each in found if type(each) is np.ndarray)
    return found if array_bytes <= _MOST_BYTES else None


def _library_ids(own: set[types.ModuleType]) -> set[int]:
    """The ids of what other modules hold, and of what Python imported the `own` ones with."""
    ids = set()
    for name, module in list(sys.modules.items()):
        if isinstance(module, types.ModuleType) and module not in own and name != "__main__":
            ids.add(id(vars(module)))
            ids.update(map(id, vars(module).values()))
    for module in own:
        ids.add(id(vars(module).get("__spec__")))
        ids.add(id(vars(module).get("__loader__")))
    return ids


def _is_constant(kind: type) -> bool:
    return (
        issubclass(kind, _CONSTANTS)
        or kind.__module__.startswith(_COMPILERS)
        or kind.__name__ == "_tuplegetter"  # a field of a named tuple
    )


def _is_open(each: object) -> bool:
    if type(each) is np.ndarray:
        return not each.dtype.hasobject
    return all(kind in _OPEN or _is_written_in_python(kind) for kind in type(each).__mro__)


def _is_written_in_python(kind: type) -> bool:
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE
