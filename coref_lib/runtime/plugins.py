"""A user's own code, named as `module:attribute`. Nothing is imported unless the user allows it."""

import importlib
import os
import sys
from collections.abc import Collection, Iterable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from coref_lib.runtime.errors import InputError, quoted

FOLDER_VARIABLE = "COREF_PLUGIN_FOLDER"  # how local workers learn where to look
_allowed: set[str] = set()


class _FolderFinder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        folder = os.environ.get(FOLDER_VARIABLE)
        return PathFinder.find_spec(name, [folder]) if folder and path is None else None


def search_folder(folder: str) -> None:
    """Look for modules there too, but last, so that none shadows an installed package."""
    os.environ[FOLDER_VARIABLE] = folder
    if _FolderFinder not in sys.meta_path:
        sys.meta_path.append(_FolderFinder)


def is_plugin(name: str) -> bool:
    return ":" in name


def allow(modules: Collection[str]) -> None:
    """From now on, settings may name code in these modules and no others."""
    _allowed.clear()
    _allowed.update(modules)
    if modules:
        search_folder(os.getcwd())
    for module in modules:
        load(module)


def require_allowed(names: Iterable[str]) -> None:
    """Call this on the driver before anything loads a name from a config or a model."""
    for name in names:
        module = name.partition(":")[0]
        if module not in _allowed:
            cause = f"{quoted(name)} is a plug-in, which would run code"
            raise InputError(f"{cause}; if you trust it, pass --plugin {quoted(module)[1:-1]}")
        load(name)


def load_all(names: Iterable[str]) -> None:
    """For a worker's set-up, so that a missing plug-in fails the job and not each document."""
    for name in names:
        load(name)


def load(name: str) -> Any:
    module, _, attribute = name.partition(":")
    try:
        imported = importlib.import_module(module)
        return getattr(imported, attribute) if attribute else imported
    except Exception as error:
        raise InputError(f"the plug-in {quoted(name)} cannot be loaded: {error}") from error
