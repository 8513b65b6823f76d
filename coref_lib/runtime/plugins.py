"""A user's own code, named as `module:attribute`. Nothing is imported unless the user allows it."""

import importlib
import os
import sys
from collections.abc import Collection, Iterable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, ClassVar

from coref_lib.runtime.errors import InputError, quoted

FOLDER_VARIABLE = "COREF_PLUGIN_FOLDER"  # how local workers learn where to look
_allowed: set[str] = set()
_further: list[str] = []


class _FolderFinder:
    found: ClassVar[set[str]] = set()

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        folders = list(filter(None, [os.environ.get(FOLDER_VARIABLE), *_further]))
        if spec := PathFinder.find_spec(name, folders) if path is None else None:
            cls.found.add(name)
        return spec


def search_folders(*further: str) -> None:
    """Look for modules in the variable's folder and these too, but after the installed ones."""
    _further[:] = further
    if _FolderFinder not in sys.meta_path:
        sys.meta_path.append(_FolderFinder)


def from_the_working_folder() -> list[str]:
    """The plug-ins that are not installed, and the modules beside them that they have imported."""
    return sorted(_FolderFinder.found & sys.modules.keys()) if _allowed else []


def is_plugin(name: str) -> bool:
    return ":" in name


def allow(modules: Collection[str]) -> None:
    """From now on, settings may name code in these modules and no others."""
    _allowed.clear()
    _allowed.update(modules)
    if modules:
        os.environ[FOLDER_VARIABLE] = os.getcwd()
        search_folders()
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
