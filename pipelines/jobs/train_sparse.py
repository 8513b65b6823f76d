"""Training a sparse model, and then its calibration on documents that it never saw."""

from dataclasses import replace

from coref_lib.approaches import approach_for
from coref_lib.calibration import Observations, fit_calibration, observe
from coref_lib.learning.sharding import Fold
from coref_lib.models.model import Model
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_lib.steps import feature_steps
from coref_lib.syntax.parser import parser_to_use
from coref_schemas.settings import Settings
from coref_schemas.stored import Calibration, Json, Provenance

from ..io.files import storage
from ..io.inputs.reading import sample_of
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import EPOCHS, Checkpoints
from ..io.work.progress import say, warn
from ..io.work.training_tasks import ModelTask
from ..io.work.unfinished import begun_value, unfinished_work
from ..runners.runner import Runner
from .epochs import (
    Corpus,
    ancestor,
    begun_with,
    fit,
    or_a_warning,
    publish,
    require_the_same,
    store_corpus,
)

# These say what each weight means.
_FIXED = "features", "hash_bits", "mention_features", "pair_features"
_OF_ONE_TRAINING = {"epochs", "shards", "seed"}
_OF_ONE_APPROACH = {"parts", "cost"}
_MOST_WORDS = 400_000  # the driver does this, and more would not change the few weights


def inherited_from_sparse(model: Model, settings: Settings) -> Json:
    if settings.encoder:
        raise InputError("this model has no encoder; leave out --encoder", settings.from_model)
    require_the_same(model.settings, settings, _FIXED, settings.from_model)
    own = settings.model_fields_set | _OF_ONE_TRAINING
    if "approach" in own and settings.approach != model.settings.approach:
        own |= _OF_ONE_APPROACH
    inherited = {name: value for name, value in model.settings if name not in own}
    return inherited | {"parser": parser_to_use(settings.parser, model.parsers)}


def train_sparse(
    runner: Runner, out: str, settings: Settings, start: Model | None, overwrite: bool, resume: bool
) -> tuple[Provenance, int]:
    approach_for(settings.of_model())
    inputs, dev_inputs = runner.find_inputs(settings.train), runner.find_inputs(settings.dev)
    publication = Publication({(out := runner.reachable(out)): False}, overwrite)
    folder = f"{storage.absolute(out)}.partial"
    used = begun_value(folder, "parser") if resume else None
    settings = settings.model_copy(update={"parser": parser_to_use(settings.parser, used or ())})
    if resume and "features" not in settings.model_fields_set:  # an earlier default may differ
        begun_on = begun_value(folder, "'features'") or settings.features
        settings = settings.model_copy(update={"features": begun_on})
    if not (settings.needs_english or start or (resume and begun_value(folder, "'features'"))):
        raise InputError("new models have no universal features; train --from multilingual")
    corpus = store_corpus(runner, inputs, settings)
    dev = store_corpus(runner, dev_inputs, settings) if settings.dev else None
    say(corpus.tally.describe())
    of_model = corpus.with_shard_count(settings.of_model())
    begun = begun_with(corpus, dev, of_model) | {"--from": start and start.fingerprint}
    task = ModelTask(of_model, settings.from_model)
    with publication, unfinished_work(folder, begun, resume, EPOCHS, runner.shared_folder):
        checkpoints = Checkpoints(folder, task)
        fitted = fit(runner, corpus, dev, checkpoints, say)
        provenance = Provenance(
            counts=corpus.tally.counts,
            fingerprint=corpus.fingerprint,
            inputs=inputs.base_names,
            epoch=fitted.epoch,
            dev_conll_f1=fitted.on_dev,
            language=settings.model_language,
        )
        if corpus.tally.parsers:
            provenance.parsers = corpus.tally.parsers
        if start:
            provenance.started_from = ancestor(start, settings.from_model)
        model = replace(checkpoints.trained(fitted.epoch), training=provenance)
        model = replace(model, calibration=calibrate(runner, model, task, corpus, settings))
        return provenance, publish(publication, model.to_bytes(), fitted, corpus, dev)


def calibrate(
    runner: Runner, model: SparseModel, task: ModelTask, corpus: Corpus, settings: Settings
) -> Calibration | None:
    """On dev if there is one. Otherwise on folds, each judged by a model trained on the rest."""
    if not settings.folds:
        return None
    inputs = runner.find_inputs(settings.dev or settings.calibration_inputs or settings.train)
    folds = [Fold(number, settings.folds) for number in range(settings.folds)]
    judges: dict[Fold, Model] = {Fold(0, 1): model}
    if not settings.dev:
        if any(corpus.examples.without(fold).is_empty() for fold in folds):
            return or_a_warning(None)
        judges = {fold: _trained_without(runner, task, corpus, fold) for fold in folds}
    try:
        seen: list[Observations] = []
        steps = feature_steps(model.settings, settings.parser, storage.read_if_file)
        for batch in sample_of(inputs.read_by_kernels(), _MOST_WORDS, steps):
            for fold, judge in judges.items():
                held_out = [it for it in batch.items if fold.holds(it.record.document.id)]
                seen += observe(batch.holding(held_out), judge)
    except InputError as error:  # such as a parser that only the workers have
        warn([f"the model gives no confidence, since it could not be calibrated: {error}"])
        return None
    return or_a_warning(fit_calibration(seen, settings.default_min_confidence))


def _trained_without(runner: Runner, task: ModelTask, corpus: Corpus, fold: Fold) -> Model:
    say(f"Calibrating: fold {fold.number + 1} of {fold.among}")
    checkpoints = Checkpoints(runner.scratch("fold"), task)
    rest = corpus._replace(examples=corpus.examples.without(fold))
    return checkpoints.trained(fit(runner, rest, None, checkpoints, lambda line: None).epoch)
