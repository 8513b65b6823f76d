"""A folder beside an output that holds the work so far, for `--resume` to go on from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from coref_lib.runtime.errors import InputError
from coref_schemas import CHECKPOINT_VERSION
from coref_schemas.stored import Json

from ..files import storage
from ..files.disk import open_like
from .locks import alone_in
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


def _differences(before: Json, now: Json) -> list[str]:
    return [name for name in now if name in before and before[name] != now[name]]


@contextmanager
def unfinished_work(
    folder: str, of: Json, resume: bool, finished: str, shared_like: str | None = None
) -> Iterator[str]:
    """Work that was begun for other values of `of` is refused. The folder goes with success.

    After a failure it stays, if its subfolder `finished` holds anything. For workers who are
    other users, it takes the permissions of the folder `shared_like`.
    """
    of = json.loads(json.dumps(of))
    with alone_in(folder):
        state = _read_state(folder)
        if state and resume and (changed := _differences(state["of"], of)):
            cause = f"this work was begun with other {', '.join(changed)}"
            raise InputError(f"{cause}; leave out --resume to start again", folder)
        if state and not resume:
            if state["of"]:
                say(f"Starting afresh; --resume would have gone on from {folder}")
            _empty(folder)
        if shared_like and not storage.is_remote(folder):
            open_like(folder, shared_like)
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
