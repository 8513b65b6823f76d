"""How kernels are compiled, and the few that all others use.

With Numba's own `argmax` and the like, loading a kernel would import SciPy.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic
from numpy.typing import NDArray

from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.kernel_cache import KernelCache, may_go_without

Function = TypeVar("Function", bound=Callable[..., Any])
_READ, _KEEP_CLOSE, _DATA = (ir.Constant(ir.IntType(32), value) for value in (0, 3, 1))
_SMALL = 2000  # characters
_SMALL_WORK: ContextVar[Callable[[], bool] | None] = ContextVar("small_work", default=None)


@contextmanager
def working_on(characters: int, is_bundled: bool) -> Iterator[None]:
    """If they are few, a kernel that was never compiled is interpreted, in this thread.

    Only the kernels of bundled models are tested to give the same results that way.
    """
    decide = cache(partial(may_go_without, characters))  # once, and only if a kernel is missing
    token = _SMALL_WORK.set(decide if is_bundled and characters <= _SMALL else None)
    try:
        yield
    finally:
        _SMALL_WORK.reset(token)


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
    stored = compiled._cache = KernelCache(f"{function.__module__}.{function.__name__}")
    compile_or_load = compiled.compile

    def in_turn(signature: Any) -> Any:
        # Otherwise each constant that a caller passes would be compiled as a type of its own.
        signature, codegen = tuple(map(types.unliteral, signature)), compiled.targetctx.codegen()
        if (is_small := _SMALL_WORK.get()) and not stored.has(signature, codegen) and is_small():
            from coref_lib.runtime.interpreter import interpreted

            return interpreted(function)
        with global_compiler_lock, stored.turn(signature, codegen):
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


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """A hint, which changes no result and cannot fail."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[ir.IntType(32)] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _READ, _KEEP_CLOSE, _DATA])
        return context.get_dummy_value()

    return types.void(array, index), emit


def _uncounted(context: Any, builder: Any, type: Any, value: Any) -> Any:
    if isinstance(type, types.BaseTuple):
        parts = map(
            partial(_uncounted, context, builder), type, cgutils.unpack_tuple(builder, value)
        )
        return context.make_tuple(builder, type, list(parts))
    if isinstance(type, types.Array):
        array = context.make_array(type)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    return value


@intrinsic
def borrowed(typing: Any, value: Any) -> Any:
    """A kernel's own argument, a tuple of arrays, to pass on in a loop without counting references.

    Its caller keeps them alive, so they must not be returned.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _uncounted(context, builder, value, arguments[0])

    return value(value), emit


@kernel_inner
def argmax(values: NDArray) -> int:
    found = 0
    for place in range(1, len(values)):
        if values[place] > values[found]:
            found = place
    return found


@kernel
def bincount(places: Integers) -> Integers:
    """How often each place occurs, where all are places in this same array."""
    counts = np.zeros(len(places), np.int64)
    for place in places:
        counts[place] += 1
    return counts


@kernel_inner
def first_from(values: NDArray, least: int) -> int:
    """The place of the first of these sorted values that is at least so large."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < least else (low, middle)
    return low
