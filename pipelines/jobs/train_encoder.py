"""`coref train --encoder`: on this machine alone, once any teacher's labels are made."""

import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from coref_lib.calibration import Observations, fit_calibration, observe
from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.encoder import hub
from coref_lib.encoder.dataset import Dataset
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.features.preparation import extract_mentions, without_features
from coref_lib.models.encoder import AdaptedEncoder, best_on_dev
from coref_lib.models.kinds import ModelFile
from coref_lib.models.model import Machine, Needs
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import FineTuning, ModelSettings
from coref_schemas.settings import ENGLISH, Settings
from coref_schemas.stored import Calibration, EncoderDescription, Json, Provenance

from ..io.files import storage
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import EPOCHS, EncoderCheckpoints, best_epoch
from ..io.work.progress import say
from ..io.work.unfinished import unfinished_work
from ..runners.runner import Runner
from .encoder_corpora import Corpora, Corpus, read_corpora
from .epochs import ancestor, or_a_warning, require_the_same
from .label import ModelLabelled, label, labelling_for

if TYPE_CHECKING:
    from coref_lib.encoder.pytorch.trainer import Trainer

_SHARED_SETTINGS = {"epochs", "seed", "with_singletons"}
_FIXED = "whole", "rank", "depth", "layers"  # once a model has them
_OF_TUNING = {*_FIXED, "learning_rate", "window"}


def inherited_from_encoder(model: AdaptedEncoder, settings: Settings) -> Json:
    description, tuning = model.trained.description, settings.fine_tuning
    require_the_same(description, tuning, _FIXED, settings.from_model)
    if description.whole and settings.encoder not in (None, description.encoder.name):
        raise InputError(
            "this model holds its own encoder; leave out --encoder", settings.from_model
        )
    inherited = description.model_dump(include={*_FIXED, "window", "sparse_share"})
    return {
        "fine_tuning": FineTuning(**inherited | tuning.model_dump(exclude_unset=True)),
        "encoder": settings.encoder or description.encoder.name,
    }


def train_encoder(
    runner: Runner,
    out: str,
    settings: Settings,
    start: AdaptedEncoder | None,
    overwrite: bool,
    resume: bool,
) -> tuple[Provenance, int]:
    _refuse_what_does_not_apply(runner, settings)
    hub.require_extra()
    publication = Publication({out: False}, overwrite)
    labelling = labelling_for(runner, settings, out) if settings.teacher else None
    corpora = read_corpora(runner, settings)
    for corpus in corpora.learned:
        say(corpus.describe())
    dataset, folder = corpora.dataset(settings.model_language), f"{storage.absolute(out)}.partial"
    read: list[Corpus | ModelLabelled] = [corpus for kind in corpora for corpus in kind]
    with _encoder_for(settings, start) as encoder:
        untrained = _untrained(
            settings, encoder, dataset, corpora.provenance(settings.model_language)
        )
        about = untrained.description
        if start:
            about.training.started_from = ancestor(start, settings.from_model)
            untrained = _going_on_from(start.trained, untrained)
        begun_with = {
            "training data": about.training.fingerprint,
            "dev data": [corpus.fingerprint for corpus in corpora.dev],
            "model-labelled text": labelling and [labelling.name, settings.fine_tuning.passes],
            "encoder": about.encoder.checksum,
            "--from": start and start.fingerprint,
            "'seed'": settings.seed,
            "'fine_tuning'": settings.fine_tuning.model_dump(include=_OF_TUNING),
        }
        with publication, unfinished_work(folder, begun_with, resume, EPOCHS):
            if labelling:  # before PyTorch starts threads, since workers are forked
                read.append(labelled := label(runner, labelling))
                corpora.refuse_held_out(text.document for text in labelled.texts)
                dataset.add_model_labelled(
                    labelled.texts, settings.fine_tuning.passes, settings.epochs
                )
                about.has_types |= dataset.has_types
                about.training.teacher = ancestor(labelling.teacher.load(), settings.teacher)
                about.training.counts["model_labelled_words"] = labelled.tally.counts["words"]
            checkpoints = EncoderCheckpoints(folder)
            trained = _trained(runner, settings, encoder, corpora, dataset, untrained, checkpoints)
            publication.write(trained.to_bytes(), [corpus.ledger for corpus in read])
    return trained.description.training, sum(corpus.tally.rejected for corpus in read)


def _refuse_what_does_not_apply(runner: Runner, settings: Settings) -> None:
    if not (runner.is_local or settings.teacher):
        raise InputError("an encoder is trained on one machine; leave out --runner")
    if settings.model_language != ENGLISH and settings.fine_tuning.sparse_model:
        raise InputError("a sparse model can be mixed in only for English")
    given = settings.of_model().model_dump(exclude_defaults=True).keys() - _SHARED_SETTINGS
    if given:
        raise InputError(f"only a sparse model has {', '.join(sorted(given))}; leave that out")


def _encoder_for(settings: Settings, start: AdaptedEncoder | None) -> AbstractContextManager[Path]:
    from coref_lib.encoder.graphs import encoder_of

    if start:
        return encoder_of(start.trained, settings.encoder)
    return nullcontext(hub.encoder_folder(str(settings.encoder)))


def _trained(
    runner: Runner,
    settings: Settings,
    encoder: Path,
    corpora: Corpora,
    dataset: Dataset,
    untrained: TrainedNetwork,
    checkpoints: EncoderCheckpoints,
) -> TrainedNetwork:
    from coref_lib.encoder.graphs import pretrained_graph
    from coref_lib.encoder.pytorch.trainer import Trainer

    pretrained_graph(untrained.description, encoder)  # to fail now, if it will
    trainer = Trainer(encoder, dataset, settings, untrained)
    # PyTorch may have a GPU where ONNX Runtime has none.
    machine = Machine("cpu" if settings.device == "cpu" else "auto", encoder=str(encoder))
    dev = [record for corpus in corpora.dev for record in corpus.records]
    trained = _fit(runner, trainer, dev, machine, untrained.description, checkpoints)
    if settings.folds:
        model = replace(AdaptedEncoder.of(trained), machine=machine)
        keys = corpora.held_out or corpora.dev
        trained.description.calibration = _calibration(model, keys, settings.default_min_confidence)
    return trained


def _calibration(model: AdaptedEncoder, keys: list[Corpus], least: float) -> Calibration | None:
    """Never on folds, since each would take as long again."""
    seen: list[Observations] = []
    for corpus in keys:
        batch, has_features = Batch("", corpus.records), model.needs == Needs.FEATURES
        prepared = (
            extract_mentions(batch, model.settings) if has_features else without_features(batch)
        )
        seen += observe(prepared, model, corpus.is_partial)
    return or_a_warning(fit_calibration(seen, least))


def _untrained(
    settings: Settings, encoder: Path, dataset: Dataset, provenance: Provenance
) -> TrainedNetwork:
    shared, sparse_model = settings.model_dump(include=_SHARED_SETTINGS) | {"features": "lean"}, b""
    if given := settings.fine_tuning.sparse_model:
        sparse_model = ModelFile(given, storage.read_if_file).content()
        own = SparseModel.from_bytes(sparse_model, given).settings
        if own.plugin_names() or not own.is_extended:
            raise InputError("to be mixed in, a model needs extended or lean features alone", given)
        shared["features"] = own.features
    description = EncoderDescription(
        settings=ModelSettings.model_validate(shared),
        encoder=hub.described(str(settings.encoder), encoder),
        **settings.fine_tuning.model_dump(include={*_OF_TUNING, "sparse_share"}),
        schemes=dataset.schemes,
        singleton_scheme=dataset.singleton_scheme,
        has_types=dataset.has_types,
        has_tags=dataset.has_tags,
        line_break=Vocabulary.of(encoder).visible_line_break(),
        training=provenance,
    )
    return TrainedNetwork(description, {}, sparse_model)


def _going_on_from(start: TrainedNetwork, untrained: TrainedNetwork) -> TrainedNetwork:
    """The main corpus takes the place of that model's, and further ones those of its others."""
    before, own = start.description, untrained.description
    if own.schemes > before.schemes:
        raise InputError(f"--from has room for {before.schemes - 1} further corpora, and no more")
    own.encoder, own.schemes, own.threshold = before.encoder, before.schemes, before.threshold
    own.line_break, own.has_types = before.line_break, own.has_types or before.has_types
    own.has_tags |= before.has_tags
    if own.singleton_scheme is None:
        own.singleton_scheme = before.singleton_scheme
    if untrained.sparse_model:
        return untrained._replace(weights=start.weights)
    own.settings = own.settings.model_copy(update={"features": before.settings.features})
    return TrainedNetwork(own, start.weights, start.sparse_model)


def _fit(
    runner: Runner,
    trainer: "Trainer",
    dev: list[Record],
    machine: Machine,
    description: EncoderDescription,
    checkpoints: EncoderCheckpoints,
) -> TrainedNetwork:
    """Train the epochs that have no checkpoint yet. Returns the best on dev, or else the last."""
    settings, (done, on_dev) = description.settings, checkpoints.latest()
    if done:
        say(f"Resuming after epoch {done}")
        checkpoints.restore(done, trainer.restore)
    for epoch in range(done + 1, settings.epochs + 1):
        began = time.monotonic()
        bar = runner.progress(f"Epoch {epoch}", trainer.words_in(epoch), "word")
        with bar.shown():
            figures = f"loss {trainer.train(epoch, bar.advance):.4f}"
        trained = trainer.trained()
        if dev:
            f1, description.threshold = best_on_dev(
                replace(AdaptedEncoder.of(trained), machine=machine), dev
            )
            on_dev.append(f1)
            figures += f", dev CoNLL F1 {100 * f1:.2f}"
        description.training.epoch = done = epoch
        checkpoints.save(epoch, trainer.checkpoint(), trained.to_bytes(), on_dev)
        checkpoints.keep_only(epoch, best_epoch(on_dev, epoch))
        say(f"epoch {epoch} of {settings.epochs}: {time.monotonic() - began:.1f} s, {figures}")
    path = checkpoints.path(best_epoch(on_dev, done), "model")
    best = TrainedNetwork.from_bytes(storage.read(path), path)
    best.description.training.dev_conll_f1 = on_dev
    return best
