"""Settings from a YAML file and from flags."""

import os
from functools import partial
from typing import Any

from coref_lib.formats.config import read_settings, with_flags, with_paths
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..files import decoding, storage


def load_settings(*paths: str, **flags: Any) -> Settings:
    """A flag that was given wins over the files, a later file over an earlier one."""
    merged: Json = {}
    for path in paths:
        settings = _load(path)
        given = settings.model_dump(include=settings.model_fields_set, exclude_unset=True)
        merged |= given | {"beam": merged.get("beam", {}) | settings.beam}
    return with_flags(merged, flags)


def _load(path: str) -> Settings:
    """With its paths made relative to the file."""
    if not storage.is_file(path):
        raise InputError("no such file", path)
    folder = os.path.dirname(storage.absolute(path))
    return with_paths(read_settings(decoding.as_utf8(path)), partial(_relative_to, folder))


def _relative_to(folder: str, path: str) -> str:
    path = os.path.expanduser(path)
    return path if storage.is_remote(path) or os.path.isabs(path) else storage.join(folder, path)
