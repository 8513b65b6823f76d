"""A folder beside an output that holds the work so far, for `--resume` to go on from."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from coref_lib.runtime.errors import InputError
from coref_schemas import CHECKPOINT_VERSION
from coref_schemas.stored import Json

from ..files import storage
from ..files.storage import WORK, open_like
from .failures import naming_what_remains
from .progress import say

KEPT = "The finished work is kept in"  # how the note on an error begins
STATE, _DISCARDED = "unfinished.json", "discarded.json"
_LOCK = f"lock{WORK}"


@contextmanager
def alone_in(folder: str) -> Iterator[None]:
    """One job at a time, where a disk has locks. Folders that it makes go again if empty."""
    if storage.is_remote(folder):
        yield
        return
    from filelock import FileLock, Timeout

    path = Path(storage.absolute(folder))
    made = list(takewhile(lambda each: not each.exists(), [path, *path.parents]))
    storage.make_folder(folder)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path / _LOCK, blocking=False))
        except Timeout:
            raise InputError("another job is writing this output now", folder) from None
        except (OSError, NotImplementedError):
            pass  # some network file systems have no locks
        try:
            yield
        finally:
            for remove in ((path / _LOCK).unlink, *(each.rmdir for each in made)):
                with suppress(OSError):
                    remove()


def _read_state(folder: str) -> Json | None:
    """None if there is nothing to go on from."""
    path = storage.join(folder, STATE)
    if storage.is_file(storage.join(folder, _DISCARDED)):
        return None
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
        raise InputError("a newer coref-beam wrote this folder; upgrade, or remove it", folder)
    return state


def begun_value(folder: str, name: str) -> Any:
    """What the work in a folder was begun with, if there is any."""
    return (_read_state(folder) or {}).get("of", {}).get(name)


def _differences(before: Json, now: Json) -> list[str]:
    return [name for name in now if name in before and before[name] != now[name]]


@contextmanager
def unfinished_work(
    folder: str,
    of: Json | None = None,
    resume: bool = False,
    finished: str | None = None,
    shared_like: str | None = None,
) -> Iterator[str]:
    """Work that was begun for other values of `of` is refused. The folder goes with success.

    After a failure it stays if its subfolder `finished` holds anything, and the error gets a note
    that says so. For workers who are other users, it takes the permissions of `shared_like`.
    """
    of = json.loads(json.dumps(of or {}))
    is_in_other_work = f"{WORK}/" in folder  # such as a job's scratch folder, which will go
    with naming_what_remains(folder), alone_in(folder):
        state = _read_state(folder)
        if state and resume and (changed := _differences(state["of"], of)):
            cause = f"this work was begun with other {', '.join(changed)}"
            raise InputError(f"{cause}; leave out --resume to start again", folder)
        if state and state["of"] and not resume:
            say("Starting afresh; --resume would have continued an earlier run")
        if not (state and resume):
            _empty(folder)
        if shared_like and not storage.is_remote(folder):
            open_like(folder, shared_like)
        try:
            state = {"version": CHECKPOINT_VERSION, "of": of}
            storage.write(storage.join(folder, STATE), json.dumps(state, indent=2).encode())
            yield folder
        except BaseException as error:
            with suppress(OSError):
                can_go_on = finished and storage.whole_files_in(storage.join(folder, finished))
                if can_go_on and not is_in_other_work:
                    error.add_note(f"{KEPT} {folder}")
                else:
                    _remove(folder)
            raise
        _remove(folder)


def _remove(folder: str) -> None:
    _empty(folder)
    storage.remove(folder)


def _empty(folder: str) -> None:
    """Work that is half removed must be known as ours, and yet never be gone on from."""
    if storage.is_file(state := storage.join(folder, STATE)):
        storage.move(state, storage.join(folder, _DISCARDED))
    names = {file.path[len(folder) + 1 :].partition("/")[0] for file in storage.files_at(folder)}
    for name in sorted(names - {_LOCK}, key=lambda name: name == _DISCARDED):
        storage.remove(storage.join(folder, name))
