"""The kinds of model, each known by a pattern for the opening of its file."""

import re
from collections.abc import Callable
from pathlib import Path

from coref_lib.approaches import approach_for
from coref_lib.encoder import model_file
from coref_lib.models.adapted import AdaptedEncoder
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError
from coref_schemas import BUNDLED_NAMES

# docs/model-card.md describes them, and scripts/build_bundled.py trains them.
BUNDLED = Path(__file__).with_name("english.coref")
ACCURATE = Path(__file__).with_name("accurate.safetensors")

# A reader takes a file's content, and its path for messages. It must run no code from the file.
READERS: dict[bytes, Callable[[bytes, str], Model]] = {
    b"PAR1": SparseModel.from_bytes,
    model_file.OPENING: AdaptedEncoder.from_bytes,
}


def bundled_file(given: str | None) -> Path | None:
    """That of the default model, or of one that is given by its name. A file wins over a name."""
    if given is not None and (given not in BUNDLED_NAMES or Path(given).is_file()):
        return None
    return ACCURATE if given == "accurate" else BUNDLED


def read_model(data: bytes, path: str) -> Model:
    for opening, read in READERS.items():
        if re.match(opening, data, re.DOTALL):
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
