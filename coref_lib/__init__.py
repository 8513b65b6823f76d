"""Coreference resolution: `from coref_lib import Resolver`. Nothing here imports Beam."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coref_lib.resolver import *  # noqa: F403

# ONNX Runtime would report to Microsoft from its import on, which markitdown may come to first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = """Bounds Chunk Corpus CorpusEntity Edit Entity InputError Mention Quotation Resolved
    Resolver link_corpus""".split()


def __getattr__(name: str) -> object:
    """The resolver imports NumPy and Numba, which scoring does without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("coref_lib.resolver"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
