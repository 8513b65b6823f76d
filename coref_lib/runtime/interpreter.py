"""Kernels as plain Python, for a text so short that compiling them would take far longer.

The source is the same, so only Numba's view of values is copied here: an integer is 64 bits wide
whatever its array, it wraps when it is cast or stored, and a record's fields are attributes.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher, OmittedArg
from numba.core.extending import _Intrinsic


def _fitted(value: Any, dtype: np.dtype) -> Any:
    if dtype.kind not in "iu" or isinstance(value, np.ndarray):
        return value
    size = 1 << 8 * dtype.itemsize
    least = -size // 2 if dtype.kind == "i" else 0
    return (int(value) - least) % size + least


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return _seen(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _fitted(_plain(value), self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __array_wrap__(self, array: Any, context: Any = None, is_scalar: bool = False) -> Any:
        return _seen(array[()] if is_scalar else array)


class _Record:
    def __init__(self, row: np.void) -> None:
        vars(self)["_row"] = row

    def __getattr__(self, name: str) -> Any:
        return _seen(self._row[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._row[name] = _fitted(value, self._row.dtype[name])


class _Cast:
    """A type of NumPy's, which is also a function."""

    def __init__(self, type: Any) -> None:
        self.dtype = np.dtype(type)

    def __call__(self, value: Any) -> Any:
        return _seen(self.dtype.type(_fitted(value, self.dtype)))


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := _global(getattr(self._module, name)))
        return found


class _Globals(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        self[name] = _global(self["__given__"][name])
        return self[name]


def _each(convert: Callable[[Any], Any], values: Any) -> tuple:
    return getattr(values, "_make", tuple)(map(convert, values))


def _seen(value: Any) -> Any:
    """As a kernel sees it. Hashes stay NumPy's, which wrap."""
    if isinstance(value, np.generic):
        if isinstance(value, np.void):
            return _Record(value)
        return value if isinstance(value, np.uint64) else value.item()
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, OmittedArg):
        return _seen(value.value)
    return _each(_seen, value) if isinstance(value, tuple) else value


def _plain(value: Any) -> Any:
    if isinstance(value, _Array):
        return value.view(np.ndarray)
    if isinstance(value, _Record):
        return value._row
    return _each(_plain, value) if isinstance(value, tuple) else value


def _global(value: Any) -> Any:
    if isinstance(value, Dispatcher):
        return _twin(value.py_func)
    if isinstance(value, _Intrinsic):  # a hint, which changes nothing
        return lambda first, *others: first
    if isinstance(value, ModuleType):
        return _Module(value)
    if isinstance(value, type):
        return _Cast(value) if issubclass(value, np.number) else value
    if callable(value):
        return lambda *arguments: _seen(value(*map(_plain, arguments)))
    return _seen(value)


@cache
def _twin(function: Any) -> Callable[..., Any]:
    names = _Globals(__given__=function.__globals__, __builtins__=function.__builtins__)
    return FunctionType(function.__code__, names, argdefs=_seen(function.__defaults__))


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    with np.errstate(all="ignore"):
        return _plain(_twin(function)(*map(_seen, arguments)))


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    return partial(_call, function)
