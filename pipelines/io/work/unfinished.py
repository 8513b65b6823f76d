"""A folder beside an output that holds the work so far, for `--resume` to go on from."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from coref_lib.runtime.errors import InputError
from coref_schemas import CHECKPOINT_VERSION
from coref_schemas.stored import Json

from ..files import storage
from .progress import say

STATE = "unfinished.json"


def _read_state(folder: str) -> Json | None:
    path = storage.join(folder, STATE)
    if not storage.is_file(path):
        if storage.whole_files_in(folder):
            raise InputError("coref needs this name for its work, but did not write it", folder)
        return None
    try:
        state = json.loads(storage.read(path))
        is_later = state["version"] > CHECKPOINT_VERSION
    except (ValueError, LookupError, TypeError):
        raise InputError("this file is damaged; remove its folder to start again", path) from None
    if is_later:
        raise InputError("a later coref-beam wrote this folder; upgrade, or remove it", folder)
    return state


def begun_value(folder: str, name: str) -> Any:
    """What the work in a folder was begun with, if there is any."""
    return (_read_state(folder) or {}).get("of", {}).get(name)


@contextmanager
def _alone_in(folder: str) -> Iterator[None]:
    """Object stores have no lock; on a local disk, one ends with the process that holds it."""
    if storage.is_remote(folder) or os.name != "posix":
        yield
        return
    import fcntl

    os.makedirs(folder, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError("another coref is writing this output now", folder) from None
        yield
    finally:
        os.close(handle)


def _differences(before: Json, now: Json) -> list[str]:
    return [name for name in now if name in before and before[name] != now[name]]


@contextmanager
def unfinished_work(folder: str, of: Json, resume: bool, finished: str) -> Iterator[str]:
    """Work that was begun for other values of `of` is refused. The folder goes with success.

    After a failure it stays, if its subfolder `finished` holds anything.
    """
    of = json.loads(json.dumps(of))
    state = _read_state(folder)
    if state and resume and (changed := _differences(state["of"], of)):
        cause = f"this work was begun with other {', '.join(changed)}"
        raise InputError(f"{cause}; leave out --resume to start again", folder)
    with _alone_in(folder):
        if state and not resume:
            say(f"Starting afresh; --resume would have gone on from {folder}")
            _empty(folder)
        try:
            state = {"version": CHECKPOINT_VERSION, "of": of}
            storage.write(storage.join(folder, STATE), json.dumps(state, indent=2).encode())
            yield folder
        except BaseException:
            with suppress(OSError):
                if storage.files_at(storage.join(folder, finished)):
                    say(f"What is finished is kept in {folder}; --resume goes on from it")
                else:
                    storage.remove(folder)
            raise
        _empty(folder)
        storage.remove(folder)


def _empty(folder: str) -> None:
    """The state goes last, so that a folder half removed is still known as ours."""
    names = {file.path[len(folder) + 1 :].partition("/")[0] for file in storage.files_at(folder)}
    for name in sorted(names, key=lambda name: name == STATE):
        storage.remove(storage.join(folder, name))
