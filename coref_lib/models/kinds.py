"""The kinds of model, each known by the opening of its file."""

from collections.abc import Callable
from pathlib import Path

from coref_lib.approaches import approach_for
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_schemas import BUNDLED_NAMES

# docs/model-card.md describes it, and scripts/build_bundled.py trains it.
BUNDLED = Path(__file__).with_name("english.coref")

# A reader takes a file's content, and its path for messages. It must run no code from the file.
READERS: dict[bytes, Callable[[bytes, str], Model]] = {b"PAR1": SparseModel.from_bytes}


def model_path(given: str | None) -> str | None:
    """None for the bundled model. A file wins over a name."""
    return None if given in BUNDLED_NAMES and not Path(given).is_file() else given


def read_model(data: bytes, path: str) -> Model:
    for opening, read in READERS.items():
        if data.startswith(opening):
            return read(data, path)
    raise InputError("this is not a coref model, or it is damaged", path)


def require_usable(model: Model, path: str | None, on_raw_text: bool = False) -> None:
    """Call this before a model does anything, since it may name plug-ins that were not allowed."""
    if on_raw_text and model.settings.gold_mentions:
        raise InputError("this model needs gold mentions, which raw text lacks", path)
    try:
        plugins.require_allowed(model.settings.plugin_names())
        approach_for(model.settings)
    except InputError as error:
        raise InputError(error.cause, path) from None
