"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from coref_lib.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, **options)(function)
    compiled._cache = KernelCache(f"{function.__module__}.{function.__name__}")
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that releases the interpreter lock and may make arrays."""
    return _compile(function, _nrt=True)


def kernel_inner(function: Function) -> Function:
    """Compile a function that makes no arrays, and so need not count references to them.

    Counting takes atomic instructions, which cost more than scoring an arc does.
    """
    return _compile(function, _nrt=False, forceinline=True)
