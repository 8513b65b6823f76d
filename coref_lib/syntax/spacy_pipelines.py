"""Finding and loading a spaCy pipeline. spaCy is an extra, and is imported only when needed."""

import json
import os
import shlex
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from coref_lib.runtime.errors import InputError, quoted

BEST_FIRST = ("en_core_web_trf", "en_core_web_lg", "en_core_web_md", "en_core_web_sm")
_SUGGESTED = "en_core_web_md"
_OR_OURS = "or pass --parser builtin"
NAME = "{lang}_{name} {version}"  # from a pipeline's metadata


def _how_to_install(name: str) -> str:
    python = shlex.quote(sys.executable)
    install = "" if find_spec("spacy") else f"{python} -m pip install 'spacy>=3.8,<4' && "
    return (
        f"install it with: {install}{python} -m spacy download {name} "
        f"(with conda: conda install -c conda-forge spacy-model-{name})"
    )


def _is_folder(name: str) -> bool:
    return os.path.isfile(os.path.join(name, "config.cfg"))


def choose(name: str | None) -> str:
    """A name must be a registered pipeline or a folder, since spaCy would import any package."""
    installed = sorted(entry_points(group="spacy_models").names)
    if name and not (name.startswith("en_") or name in installed or _is_folder(name)):
        known = ", ".join(["builtin", *installed])
        raise InputError(
            f"the parser {quoted(name)} is not installed, nor a file; installed: {known}"
        )
    if not find_spec("spacy"):
        wanted = name if name in BEST_FIRST else _SUGGESTED
        raise InputError(f"spaCy is not installed; {_how_to_install(str(wanted))}, {_OR_OURS}")
    if name is None:
        english = [n for n in (*BEST_FIRST, *installed) if n in installed and n.startswith("en_")]
        if not english:
            cause = "no English spaCy pipeline is installed"
            raise InputError(f"{cause}; {_how_to_install(_SUGGESTED)}, {_OR_OURS}")
        return english[0]
    if name in installed or _is_folder(name):
        return name
    hint = _how_to_install(name) if name in BEST_FIRST else f"installed: {', '.join(installed)}"
    raise InputError(f"the spaCy pipeline {quoted(name)} is not installed; {hint}")


def load(name: str) -> Any:
    import spacy

    # Tags, dependencies and names are all that is used.
    source = Path(name) if _is_folder(name) else name
    pipeline = spacy.load(source, exclude=["lemmatizer", "attribute_ruler", "senter"])
    if not {"tagger", "parser"} <= {*pipeline.pipe_names}:
        raise InputError(f"the spaCy pipeline {quoted(name)} has no tagger or no parser")
    return pipeline


def describe(name: str) -> str:
    """The NAME of a pipeline, without the seconds that importing spaCy takes."""
    try:
        folder = name if _is_folder(name) else os.path.dirname(cast(Any, find_spec(name)).origin)
        return NAME.format_map(json.loads(Path(folder, "meta.json").read_bytes()))
    except (OSError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"the spaCy pipeline {quoted(name)} has no usable meta.json") from error
