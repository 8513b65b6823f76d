"""`coref train --from`: the model that training goes on from, and the settings that it brings."""

import os
from collections.abc import Sequence

from pydantic import BaseModel

from coref_lib.models.adapted import AdaptedEncoder
from coref_lib.models.kinds import bundled_file, require_usable
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError, as_text
from coref_lib.syntax.parser import parser_to_use
from coref_schemas.settings import Settings
from coref_schemas.stored import Ancestor, Json

from ..io.inputs.model_files import ModelFile
from ..runners.runner import Runner

# These say what each weight means.
_FIXED = "features", "hash_bits", "mention_features", "pair_features"
_OF_ONE_TRAINING = {"epochs", "shards", "seed"}
_OF_ONE_APPROACH = {"parts", "cost"}


def starting_point(
    runner: Runner, settings: Settings
) -> tuple[SparseModel | AdaptedEncoder | None, Settings]:
    """Whatever the settings leave unsaid is as the model has it."""
    if not (name := settings.from_model):
        return None, settings
    file = ModelFile(name if bundled_file(name) else runner.reachable(name))
    require_usable(model := file.as_trained(), name)
    assert isinstance(model, SparseModel | AdaptedEncoder)
    if model.settings.needs_english and settings.language not in (None, model.language):
        raise InputError("this model's features are for English; train without --from", name)
    if isinstance(model, SparseModel):
        inherited = _of_sparse(model, settings)
    else:
        inherited = _of_encoder(model, settings)
    inherited |= {"from_model": file.given, "language": settings.language or model.language}
    return model, settings.model_copy(update=inherited)


def ancestor(model: Model, settings: Settings, syntax: Sequence[str] = ()) -> Ancestor:
    name = as_text(os.path.basename(str(settings.from_model)))
    return Ancestor(name=name, fingerprint=model.fingerprint, syntax=list(syntax))


def _of_sparse(model: SparseModel, settings: Settings) -> Json:
    if settings.encoder:
        raise InputError("this model has no encoder; leave out --encoder", settings.from_model)
    _require_the_same(model.settings, settings, _FIXED, settings.from_model)
    own = settings.model_fields_set | _OF_ONE_TRAINING
    if "approach" in own and settings.approach != model.settings.approach:
        own |= _OF_ONE_APPROACH
    inherited = {name: value for name, value in model.settings if name not in own}
    return inherited | {"parser": parser_to_use(settings.parser, model.parsers)}


def _of_encoder(model: AdaptedEncoder, settings: Settings) -> Json:
    description, tuning = model.trained.description, settings.fine_tuning
    _require_the_same(description, tuning, ("rank", "layers"), settings.from_model)
    unsaid = {"rank", "layers", "sparse_share"} - tuning.model_fields_set
    return {
        "fine_tuning": tuning.model_copy(update=description.model_dump(include=unsaid)),
        "encoder": settings.encoder or description.encoder.name,
    }


def _require_the_same(
    theirs: BaseModel, ours: BaseModel, names: Sequence[str], path: str | None
) -> None:
    for name in names:
        if name in ours.model_fields_set and getattr(ours, name) != (had := getattr(theirs, name)):
            raise InputError(f"this model has {name}: {had}, which training cannot change", path)
