"""Settings from a YAML file and from flags."""

import os
from typing import Any

from coref_lib.formats.config_files import read_settings, with_flags
from coref_lib.runtime.errors import InputError
from coref_schemas.nightly_settings import Nightly
from coref_schemas.settings import Settings

from ..files import decoding, storage

_PATH_SETTINGS = ("train", "dev", "test")


def load_settings(*paths: str, **flags: Any) -> Settings:
    """A flag that was given wins over the files, a later file over an earlier one."""
    merged: dict[str, Any] = {}
    for path in paths:
        settings = _load(path)
        given = settings.model_dump(include=settings.model_fields_set, exclude_unset=True)
        merged |= given | {"beam": merged.get("beam", {}) | settings.beam}
    return with_flags(merged, flags)


def _load(path: str) -> Settings:
    """With its paths made relative to the file."""
    if not storage.is_file(path):
        raise InputError("no such file", path)
    settings = read_settings(decoding.as_utf8(path))
    folder = os.path.dirname(storage.absolute(path))
    located: dict[str, Any] = {
        name: tuple(relative_to(folder, given) for given in getattr(settings, name))
        for name in _PATH_SETTINGS
        if name in settings.model_fields_set
    }
    if setup_file := settings.beam.get("setup_file"):
        located["beam"] = settings.beam | {"setup_file": relative_to(folder, str(setup_file))}
    if settings.nightly:
        located["nightly"] = _nightly_in(folder, settings.nightly)
    if settings.parser and "/" in settings.parser:
        located["parser"] = relative_to(folder, settings.parser)
    return settings.model_copy(update=located)


def _nightly_in(folder: str, nightly: Nightly) -> Nightly:
    def located(path: str | None) -> str | None:
        return path if path in (None, "bundled") else relative_to(folder, str(path))

    given = nightly.candidate
    responses: Any = given.responses and {
        name: relative_to(folder, p) for name, p in given.responses.items()
    }
    paths = {"model": located(given.model), "train": located(given.train), "responses": responses}
    sets = {name: tuple(map(located, key)) for name, key in nightly.sets.items()}
    return nightly.model_copy(update={"sets": sets, "candidate": given.model_copy(update=paths)})


def relative_to(folder: str, path: str) -> str:
    path = os.path.expanduser(path)
    return path if storage.is_remote(path) or os.path.isabs(path) else storage.join(folder, path)
