"""One job at a time in a folder. Object stores have no lock; a disk's ends with its process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from coref_lib.runtime.errors import InputError

from ..files import storage


@contextmanager
def alone_in(folder: str) -> Iterator[None]:
    """Makes the folder. Those that it made go again if they are empty in the end."""
    if storage.is_remote(folder):
        yield
        return
    path = Path(storage.absolute(folder))
    made = list(takewhile(lambda each: not each.exists(), [path, *path.parents]))
    storage.make_folder(folder)
    with _locked(folder):
        try:
            yield
        finally:
            for each in made:
                with suppress(OSError):
                    each.rmdir()


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    import fcntl  # not at the top, so that Windows gets as far as our own refusal

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_ours = os.path.samestat(os.fstat(handle), os.stat(folder))
            except (BlockingIOError, FileNotFoundError):
                is_ours = False
            if not is_ours:
                raise InputError("another coref is writing this output now", folder)
        yield
    finally:
        os.close(handle)
