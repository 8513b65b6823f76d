"""`coref train --encoder`: on this machine alone, with the corpora in its memory."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from coref_lib.calibration import Observations, fit_calibration, observe
from coref_lib.documents.batches import Batch, Step, Tally
from coref_lib.documents.document import Record
from coref_lib.encoder import hub
from coref_lib.encoder.dataset import Dataset, WeightedCorpus
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.features.preparation import extract_mentions
from coref_lib.models.encoder import AdaptedEncoder, best_on_dev
from coref_lib.models.kinds import ModelFile
from coref_lib.models.model import Machine
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.steps import parse_step
from coref_schemas.settings import ENGLISH, ModelSettings, Settings
from coref_schemas.stored import EncoderDescription, Json, Provenance

from ..flows import over_documents
from ..io.files import storage
from ..io.inputs.finding import Inputs
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import EPOCHS, EncoderCheckpoints, best_epoch
from ..io.work.ledger import Ledger
from ..io.work.progress import announce_compiling, say
from ..io.work.unfinished import unfinished_work
from ..runners import in_process
from ..runners.runner import Runner
from .epochs import ancestor, or_a_warning, require_the_same

if TYPE_CHECKING:
    from coref_lib.encoder.pytorch.trainer import Trainer

_SHARED_SETTINGS = {"epochs", "seed", "with_singletons"}
_OF_ADAPTERS = {"learning_rate", "rank", "depth", "layers"}


class _HeldCorpus(NamedTuple):
    records: list[Record]
    inputs: Inputs
    tally: Tally
    ledger: Ledger

    @property
    def fingerprint(self) -> str:
        return fingerprint([(r.document.words, r.coreference.chains) for r in self.records])


def inherited_from_encoder(model: AdaptedEncoder, settings: Settings) -> Json:
    description, tuning = model.trained.description, settings.fine_tuning
    require_the_same(description, tuning, ("rank", "depth", "layers"), settings.from_model)
    unsaid = {"rank", "depth", "layers", "sparse_share"} - tuning.model_fields_set
    return {
        "fine_tuning": tuning.model_copy(update=description.model_dump(include=unsaid)),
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
    further = settings.fine_tuning.further
    paths = settings.train, *(each.train for each in further)
    corpora = [_read(runner, each, settings) for each in paths]
    dev = [_read(runner, settings.dev, settings)] if settings.dev else []
    held_out = [
        (_read(runner, each.files, settings), each.is_partial)
        for each in settings.fine_tuning.held_out
    ]
    everything = [*corpora, *dev, *(corpus for corpus, _ in held_out)]
    _refuse_shared_documents(corpora, [corpus for corpus, _ in held_out])
    for corpus in corpora:
        say(corpus.tally.describe())
    uses = [(1.0, False), *((each.share, each.is_partial) for each in further)]
    dataset = Dataset(
        [WeightedCorpus(c.records, *use) for c, use in zip(corpora, uses, strict=True)]
    )
    provenance = Provenance(
        counts=corpora[0].tally.counts,
        fingerprint=fingerprint([[corpus.fingerprint for corpus in corpora], uses]),
        inputs=[name for corpus in corpora for name in corpus.inputs.base_names],
    )
    if start:
        provenance.started_from = ancestor(start, settings)
        encoder = hub.checked_folder(start.trained.description.encoder, settings.encoder)
    else:
        encoder = hub.encoder_folder(str(settings.encoder))
    untrained = _untrained(settings, encoder, dataset, provenance)
    if start:
        untrained = _going_on_from(start.trained, untrained)
    begun_with = {
        "training data": provenance.fingerprint,
        "dev data": [corpus.fingerprint for corpus in dev],
        "encoder": untrained.description.encoder.checksum,
        "--from": start and start.fingerprint,
        "'seed'": settings.seed,
        "'fine_tuning'": settings.fine_tuning.model_dump(include=_OF_ADAPTERS, exclude_none=True),
    }
    folder = f"{storage.absolute(out)}.partial"
    with publication, unfinished_work(folder, begun_with, resume, EPOCHS):
        from coref_lib.encoder.graphs import pretrained_graph
        from coref_lib.encoder.pytorch.trainer import Trainer

        about = untrained.description
        pretrained_graph(about.encoder, about.depth, encoder)  # to fail now, if it will
        keys = [record for corpus in dev for record in corpus.records]
        trainer = Trainer(encoder, dataset, settings, untrained)
        # PyTorch may have a GPU where ONNX Runtime has none.
        machine = Machine("cpu" if settings.device == "cpu" else "auto", encoder=str(encoder))
        trained = _fit(runner, trainer, keys, machine, untrained, EncoderCheckpoints(folder))
        if settings.folds:
            trained = _calibrated(trained, held_out or [(corpus, False) for corpus in dev], machine)
        publication.write(trained.to_bytes(), [corpus.ledger for corpus in everything])
    return trained.description.training, sum(corpus.tally.rejected for corpus in everything)


def _calibrated(
    trained: TrainedHeads, keys: list[tuple[_HeldCorpus, bool]], machine: Machine
) -> TrainedHeads:
    """Never on folds, since each would take as long again."""
    model = AdaptedEncoder(trained.description.settings, trained, machine=machine)
    seen: list[Observations] = []
    for corpus, is_partial in keys:
        seen += observe(
            extract_mentions(Batch("", corpus.records), model.settings), model, is_partial
        )
    trained.description.calibration = or_a_warning(fit_calibration(seen))
    return trained


def _refuse_shared_documents(learned: list[_HeldCorpus], held_out: list[_HeldCorpus]) -> None:
    """The model would seem surer than it is."""
    known = {"".join(record.document.words) for corpus in learned for record in corpus.records}
    for record in (record for corpus in held_out for record in corpus.records):
        if "".join(record.document.words) in known:
            cause = f"{quoted(record.document.id)} is held out, but its text is also trained on"
            raise InputError(cause, record.source.path)


def _refuse_what_does_not_apply(runner: Runner, settings: Settings) -> None:
    if not runner.is_local:
        raise InputError("an encoder is trained on one machine; leave out --runner")
    if settings.model_language != ENGLISH:
        raise InputError("a model with an encoder finds the heads of its mentions in English alone")
    given = settings.of_model().model_dump(exclude_defaults=True).keys() - _SHARED_SETTINGS
    if given:
        raise InputError(f"only a sparse model has {', '.join(sorted(given))}, and no encoder")


def _read(runner: Runner, paths: Sequence[str], settings: Settings) -> _HeldCorpus:
    inputs, records = runner.find_inputs(paths), list[Record]()

    def keep(parsed: Batch[Record]) -> Batch[Record]:
        records.extend(parsed.items)
        words = sum(len(record.document.words) for record in parsed.items)
        return parsed.noting(Tally(Counter(documents=len(parsed.items), words=words)))

    announce_compiling()
    ledger = runner.ledger("Reading", inputs.size)
    steps = [parse_step(settings.parser, storage.read_if_file), Step("Keep", keep)]
    tally = ledger.close(in_process.run(over_documents(inputs, steps, ledger)), inputs)
    if not any(chain[1:] for record in records for chain in record.coreference.chains):
        cause = "there are no coreference chains here; training needs annotated documents"
        raise InputError(cause, str(inputs))
    return _HeldCorpus(records, inputs, tally, ledger)


def _untrained(
    settings: Settings, encoder: Path, dataset: Dataset, provenance: Provenance
) -> TrainedHeads:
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
        **settings.fine_tuning.model_dump(include={*_OF_ADAPTERS, "sparse_share"}),
        schemes=dataset.schemes,
        singleton_scheme=dataset.singleton_scheme,
        has_types=dataset.has_types,
        line_break=Vocabulary.of(encoder).visible_line_break(),
        training=provenance,
    )
    return TrainedHeads(description, {}, sparse_model)


def _going_on_from(start: TrainedHeads, untrained: TrainedHeads) -> TrainedHeads:
    """The main corpus takes the place of that model's, and further ones those of its others."""
    before, own = start.description, untrained.description
    if own.schemes > before.schemes:
        raise InputError(f"--from has room for {before.schemes - 1} further corpora, and no more")
    own.encoder, own.schemes, own.threshold = before.encoder, before.schemes, before.threshold
    own.line_break, own.has_types = before.line_break, own.has_types or before.has_types
    if own.singleton_scheme is None:
        own.singleton_scheme = before.singleton_scheme
    if untrained.sparse_model:
        return untrained._replace(weights=start.weights)
    own.settings = own.settings.model_copy(update={"features": before.settings.features})
    return TrainedHeads(own, start.weights, start.sparse_model)


def _fit(
    runner: Runner,
    trainer: "Trainer",
    dev: list[Record],
    machine: Machine,
    untrained: TrainedHeads,
    checkpoints: EncoderCheckpoints,
) -> TrainedHeads:
    """Train the epochs that have no checkpoint yet. Returns the best on dev, or else the last."""
    description, (done, on_dev) = untrained.description, checkpoints.latest()
    settings = description.settings
    if done:
        say(f"Resuming after epoch {done}")
        checkpoints.restore(done, trainer.restore)
    for epoch in range(done + 1, settings.epochs + 1):
        began = time.monotonic()
        bar = runner.progress(f"Epoch {epoch}", trainer.words_in(epoch), "word")
        with bar.shown():
            figures = f"loss {trainer.train(epoch, bar.advance):.4f}"
        trained = untrained._replace(weights=trainer.trained())
        if dev:
            f1, description.threshold = best_on_dev(
                AdaptedEncoder(settings, trained, machine=machine), dev
            )
            on_dev.append(f1)
            figures += f", dev CoNLL F1 {100 * f1:.2f}"
        description.training.epoch = done = epoch
        checkpoints.save(epoch, trainer.checkpoint(), trained.to_bytes(), on_dev)
        checkpoints.keep_only(epoch, best_epoch(on_dev, epoch))
        say(f"epoch {epoch} of {settings.epochs}: {time.monotonic() - began:.1f} s, {figures}")
    path = checkpoints.path(best_epoch(on_dev, done), "model")
    best = TrainedHeads.from_bytes(storage.read(path), path)
    best.description.training.dev_conll_f1 = on_dev
    return best
