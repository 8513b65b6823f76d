"""How kernels are compiled, and where the compiled code is kept."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
import xxhash

Function = TypeVar("Function", bound=Callable[..., Any])


_CONSTANTS = ("layout.py", "vocabulary.py", "mention.py")  # these are compiled into kernels


@cache
def cache_folder() -> Path:
    """Named by the source of all kernels: Numba misses an edit to a callee in another file."""
    digest = xxhash.xxh3_64(numba.__version__.encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source or path.name in _CONSTANTS:
            digest.update(source)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("coref-beam")
    return Path(root, digest.hexdigest())


def is_compiled() -> bool:
    return any(cache_folder().glob("*/*.nbc"))


def _can_cache() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(cache_folder(), os.W_OK)


def _compile(function: Function, **options: bool) -> Function:
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder())
    try:
        return cast(Function, numba.njit(nogil=True, cache=_can_cache(), **options)(function))
    finally:
        numba.config.CACHE_DIR = usual


def kernel(function: Function) -> Function:
    """Compile a function that releases the interpreter lock and may make arrays."""
    return _compile(function, _nrt=True)


def kernel_inner(function: Function) -> Function:
    """Compile a function that makes no arrays, and so need not count references to them.

    Counting takes atomic instructions, which cost more than scoring an arc does.
    """
    return _compile(function, _nrt=False, forceinline=True)
