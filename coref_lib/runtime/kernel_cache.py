"""Compiled kernels on disk: a checked file for each kernel, signature and kind of machine.

Numba's own cache misses an edit to a callee in another file, cannot be read from a read-only
folder, and loads a damaged file.
"""

import os
import pickle
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
import platformdirs
import xxhash
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

_IMPORT = re.compile(rb"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 8
_QUIET_SECONDS = 120
_LEAST_CHARACTERS, _MOST_CHARACTERS = 200, 6000
_interpreted: list[int] = []  # in this process
_listeners: list[Callable[[str], None]] = []


def _sources() -> Iterator[tuple[str, bytes]]:
    for package in map(import_module, ("coref_lib", "coref_schemas")):
        folder = Path(package.__path__[0])
        for path in folder.rglob("*.py"):
            parts = package.__name__, *path.relative_to(folder).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__"), path.read_bytes()


def modules_behind_kernels(sources: Mapping[str, bytes]) -> set[str]:
    """Those with a kernel, and all that they import: any of it may be compiled into one."""
    found: set[str] = set()
    waiting = [name for name, source in sources.items() if b"\n@kernel" in source]
    while waiting:
        if (name := waiting.pop()) in sources and name not in found:
            found.add(name)
            for module, names in _IMPORT.findall(sources[name]):
                if module.startswith(b"."):  # as in schemas/, which has no subfolders
                    module = name.partition(".")[0].encode() + module.rstrip(b".")
                inner = (b"%s.%s" % (module, name) for name in re.findall(rb"\w+", names))
                waiting += map(bytes.decode, (module, *inner))
    return found


@cache
def cache_folder() -> Path:
    sources = dict(_sources())
    compiler = sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK
    digest = xxhash.xxh3_64(repr(compiler).encode())
    for name in sorted(modules_behind_kernels(sources)):
        digest.update(name.encode() + sources[name])
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("coref-beam")
    return Path(root, digest.hexdigest())


def announce_compiling(say: Callable[[str], None]) -> None:
    """For the command line and its workers; as a library, we print nothing."""
    _listeners[:] = [say]


def _announce() -> None:
    """Once, also among workers and among commands that follow each other."""
    marker, is_news = cache_folder() / "compiling", True
    with suppress(OSError):
        is_news = time.time() - marker.stat().st_mtime > _QUIET_SECONDS
    with suppress(OSError):
        marker.touch()
    for say in _listeners * is_news:
        say("Compiling for this machine. This happens once, and may take a minute")
    _listeners.clear()


def may_go_without(characters: int) -> bool:
    """Until short texts have together cost about as much as compiling does."""
    _interpreted.append(count := max(characters, _LEAST_CHARACTERS))
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with (cache_folder() / "interpreted").open("ab") as tally:  # a byte for each character
            tally.write(bytes(count))
            return tally.tell() <= _MOST_CHARACTERS
    return sum(_interpreted) <= _MOST_CHARACTERS


class KernelCache(NullCache):
    """What cannot be read is compiled again, and what cannot be written is not kept."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = xxhash.xxh3_64_hexdigest(repr((signature, codegen.magic_tuple())).encode())
        return cache_folder() / f"{self._name}-{key}.kernel"

    def has(self, signature: Any, codegen: Any) -> bool:
        return os.path.exists(self._path(signature, codegen))

    @contextmanager
    def turn(self, signature: Any, codegen: Any) -> Iterator[None]:
        """Of the processes that lack a kernel, one compiles it and the others then load it."""
        with ExitStack() as stack:
            if not self.has(signature, codegen):
                from filelock import FileLock

                path = self._path(signature, codegen)
                with suppress(OSError, NotImplementedError):  # read-only, or without locks
                    stack.enter_context(FileLock(path.with_suffix(".lock")))
                _announce()
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Not `context.refresh()`, which spends a third of a second on what only compiling needs.
        rtsys.initialize(context)
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != xxhash.xxh3_64_digest(data):
            return None
        return CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        data = numba.core.serialize.dumps(result._reduce())
        path = self._path(signature, result.codegen)
        aside = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            aside.write_bytes(xxhash.xxh3_64_digest(data) + data)
            aside.replace(path)
        except OSError:
            with suppress(OSError):
                aside.unlink()
