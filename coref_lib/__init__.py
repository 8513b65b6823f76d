"""Coreference resolution: `from coref_lib import Resolver`. Nothing here imports Beam."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coref_lib.resolver import *  # noqa: F403

__all__ = "Bounds Chunk Edit Entity InputError Mention Quotation Resolved Resolver".split()


def __getattr__(name: str) -> object:
    """The resolver imports NumPy and Numba, which scoring does without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("coref_lib.resolver"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
