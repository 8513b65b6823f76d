"""`coref train`: which kind of model, and the one that training goes on from."""

from collections.abc import Callable
from typing import Any, NamedTuple

from coref_lib.models.encoder import STUDENT, STUDENTS_WINDOW, AdaptedEncoder
from coref_lib.models.kinds import MULTILINGUAL
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import FineTuning
from coref_schemas.settings import ENGLISH, Settings
from coref_schemas.stored import Json, Provenance

from ..runners.runner import Runner
from .train_encoder import inherited_from_encoder, train_encoder
from .train_sparse import inherited_from_sparse, train_sparse


class Trainer(NamedTuple):
    train: Callable[..., tuple[Provenance, int]]
    inherited: Callable[[Any, Settings], Json]  # the settings that a model brings under --from


TRAINERS = {
    SparseModel.kind: Trainer(train_sparse, inherited_from_sparse),
    AdaptedEncoder.kind: Trainer(train_encoder, inherited_from_encoder),
}


def train(
    runner: Runner, out: str, settings: Settings, overwrite: bool = False, resume: bool = False
) -> tuple[Provenance, int]:
    """Also returns how many documents were rejected."""
    start, settings = starting_point(runner, settings)
    kind = (start or (AdaptedEncoder if settings.encoder else SparseModel)).kind
    return TRAINERS[kind].train(runner, out, settings, start, overwrite, resume)


def starting_point(runner: Runner, settings: Settings) -> tuple[Model | None, Settings]:
    """Whatever the settings leave unsaid is as the model has it."""
    if bool(settings.teacher) != bool(settings.unlabelled) or (
        settings.labels and not settings.teacher
    ):
        raise InputError("distillation needs both --teacher and --unlabelled")
    is_foreign = settings.model_language != ENGLISH and settings.needs_english
    name = settings.from_model or (
        MULTILINGUAL.stem if is_foreign and not settings.encoder else None
    )
    if not name:
        return None, _with_a_student(settings) if settings.teacher else settings
    model = (file := runner.model_file(name, settings)).as_trained
    if settings.teacher and model.kind != AdaptedEncoder.kind:
        raise InputError("only a model with an encoder learns from a teacher", name)
    if model.language == ENGLISH and settings.language not in (None, ENGLISH):
        raise InputError("this model is for English; train --from multilingual", name)
    inherited = TRAINERS[model.kind].inherited(model, settings)
    inherited |= {"from_model": file.given, "language": settings.language or model.language}
    if model.calibration and "default_min_confidence" not in settings.model_fields_set:
        inherited["default_min_confidence"] = model.calibration.min_confidence
    return model, settings.model_copy(update=inherited)


def _with_a_student(settings: Settings) -> Settings:
    if settings.encoder:
        return settings
    given = settings.fine_tuning.model_dump(exclude_unset=True)
    tuning = FineTuning.model_validate({"window": STUDENTS_WINDOW} | given | {"whole": True})
    return settings.model_copy(update={"encoder": STUDENT, "fine_tuning": tuning})
