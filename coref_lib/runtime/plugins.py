"""A user's own code, named as `module:attribute`. Nothing is imported unless the user allows it."""

import importlib
import os
import sys
import traceback
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, ClassVar

from coref_lib.runtime.errors import (
    InputError,
    JobError,
    PluginError,
    is_of_the_environment,
    quoted,
)

FOLDER_VARIABLE = "COREF_PLUGIN_FOLDER"  # where workers look, with a folder on each line
_further: list[str] = []


class _FolderFinder:
    found: ClassVar[set[str]] = set()

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        folders = [*_working_folders(), *_further]
        if spec := PathFinder.find_spec(name, folders) if path is None else None:
            cls.found.add(name)
        return spec


def _working_folders() -> list[str]:
    return os.environ.get(FOLDER_VARIABLE, "").splitlines()


def search_folders(*further: str) -> None:
    """Look for modules in the variable's folders and these too, but after the installed ones."""
    _further[:] = further
    if _FolderFinder not in sys.meta_path:
        sys.meta_path.append(_FolderFinder)


def from_the_working_folder() -> list[str]:
    """The plug-ins that are not installed, and the modules beside them that they have imported."""
    return sorted(_FolderFinder.found & sys.modules.keys())


def is_plugin(name: str) -> bool:
    return ":" in name


def allow(modules: Iterable[str]) -> tuple[str, ...]:
    """Import the modules in which a job or a resolver may then name code."""
    if allowed := (modules,) if isinstance(modules, str) else tuple(modules):
        os.environ[FOLDER_VARIABLE] = "\n".join(dict.fromkeys([os.getcwd(), *_working_folders()]))
        search_folders()
    load_all(allowed)
    return allowed


def require_allowed(names: Iterable[str], allowed: Collection[str]) -> None:
    """Call this on the driver before anything loads a name from a config or a model."""
    for name in names:
        module = name.partition(":")[0]
        if module not in allowed:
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


@contextmanager
def blamed(name: str) -> Iterator[None]:
    """If the name is a plug-in's, a failure in this block says so."""
    try:
        yield
    except Exception as error:
        if not is_plugin(name) or isinstance(error, InputError):
            raise
        cause = f"the plug-in {quoted(name)} raised {type(error).__name__}: {error}"
        if is_of_the_environment(error):
            raise JobError(cause, "".join(traceback.format_exception(error))) from error
        raise PluginError(cause) from error


def call(name: str, *arguments: object) -> Any:
    with blamed(name):
        return load(name)(*arguments)
