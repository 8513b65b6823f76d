"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from coref_lib.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
    cache = compiled._cache = KernelCache(f"{function.__module__}.{function.__name__}")
    compile_or_load = compiled.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, cache.turn(signature, compiled.targetctx.codegen()):
            return compile_or_load(signature)

    compiled.compile = in_turn
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that releases the interpreter lock and may make arrays."""
    return _compile(function, _nrt=True)


def kernel_inner(function: Function) -> Function:
    """Compile a function that makes no arrays, and so need not count references to them.

    Counting takes atomic instructions, which cost more than scoring an arc does.
    """
    return _compile(function, _nrt=False, forceinline=True)
