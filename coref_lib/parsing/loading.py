"""Finding and loading a spaCy pipeline. spaCy is an extra, and is imported only here."""

import os
import shlex
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from coref_lib.errors import InputError, quoted

BEST_FIRST = ("en_core_web_trf", "en_core_web_lg", "en_core_web_md", "en_core_web_sm")
_SUGGESTED = "en_core_web_md"
# A pipeline remembers each word that it has seen, so a long-lived worker starts afresh past this.
_MOST_STRINGS = 3_000_000
_loaded: dict[str | None, Any] = {}


def _how_to_install(name: str) -> str:
    python = shlex.quote(sys.executable)
    install = "" if find_spec("spacy") else f"{python} -m pip install 'spacy>=3.8,<4' && "
    return (
        f"install it with: {install}{python} -m spacy download {name} "
        f"(with conda: conda install -c conda-forge spacy-model-{name})"
    )


def choose(name: str | None) -> str:
    """A name must be a registered pipeline or a folder, since spaCy would import any package."""
    installed = sorted(entry_points(group="spacy_models").names)
    if not find_spec("spacy"):
        wanted = name if name in BEST_FIRST else _SUGGESTED
        raise InputError(f"text without syntax needs spaCy; {_how_to_install(str(wanted))}")
    if name is None:
        english = [n for n in (*BEST_FIRST, *installed) if n in installed and n.startswith("en_")]
        if not english:
            cause = "text without syntax needs an English spaCy pipeline"
            raise InputError(f"{cause}; {_how_to_install(_SUGGESTED)}")
        return english[0]
    if name in installed or os.path.isfile(os.path.join(name, "config.cfg")):
        return name
    hint = _how_to_install(name) if name in BEST_FIRST else f"installed: {', '.join(installed)}"
    raise InputError(f"the spaCy pipeline {quoted(name)} is not installed; {hint}")


def load(name: str | None) -> Any:
    """The named pipeline, or the best English one installed; loaded once in each process."""
    if name not in _loaded or len(_loaded[name].vocab.strings) > _MOST_STRINGS:
        _loaded[name] = _load(choose(name))
    return _loaded[name]


def _load(name: str) -> Any:
    from pathlib import Path

    import spacy

    # Tags, dependencies and names are all that is used.
    source = Path(name) if os.path.isfile(os.path.join(name, "config.cfg")) else name
    pipeline = spacy.load(source, exclude=["lemmatizer", "attribute_ruler", "senter"])
    if not {"tagger", "parser"} <= {*pipeline.pipe_names}:
        raise InputError(f"the spaCy pipeline {quoted(name)} has no tagger or no parser")
    return pipeline


def describe(pipeline: Any) -> str:
    return "{lang}_{name} {version}".format_map(pipeline.meta)
