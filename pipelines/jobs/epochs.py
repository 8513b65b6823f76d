"""Training a sparse model or a parser: the corpus is stored as examples, and then learned from."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import BaseModel

from coref_lib.approaches import approach_for
from coref_lib.documents.batches import Step, Tally
from coref_lib.learning.sharding import default_shard_count
from coref_lib.models.model import Model
from coref_lib.runtime.errors import InputError, as_text
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.steps import feature_steps
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import Settings
from coref_schemas.stored import Ancestor, Calibration, Json

from ..flows import Flow, Training, over_documents
from ..io.files import storage
from ..io.inputs.finding import Inputs
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import Checkpoints, best_epoch
from ..io.work.ledger import Ledger, warn_of
from ..io.work.progress import announce_compiling, warn
from ..io.work.stored_examples import Examples
from ..runners.runner import Runner

# Most of training is in kernels, which share the cores without Beam. So a job may be this many
# times larger and still be small, unless it names a parser, which may be slow.
_LIGHTER = 4


class Corpus(NamedTuple):
    examples: Examples
    fingerprint: str
    tally: Tally
    ledger: Ledger
    work: int

    def with_shard_count(self, settings: ModelSettings) -> ModelSettings:
        counts, per_shard = self.tally.counts, approach_for(settings).mentions_per_shard
        wanted = settings.shards or default_shard_count(counts["mentions"], per_shard)
        return settings.model_copy(update={"shards": min(wanted, counts["documents"])})


def store_corpus(runner: Runner, inputs: Inputs, settings: Settings) -> Corpus:
    examples = Examples(runner.scratch("examples"))
    of_model, lighter = settings.of_model(), 1 if settings.parser else _LIGHTER
    steps = feature_steps(of_model, settings.parser, storage.read_if_file)
    steps.append(Step("StoreExamples", examples.write, of_model))
    corpus = _store(runner, inputs.read_by_kernels(), examples, steps, lighter)
    if not corpus.tally.counts["gold_links"]:
        cause = "there are no coreference chains here; training needs annotated documents"
        if corpus.tally.counts["gold_mentions"]:
            cause = "no chain here has two mentions that the mention rules find"
        raise InputError(cause, str(inputs))
    return corpus


def store_treebank(runner: Runner, inputs: Inputs) -> Corpus:
    examples = Examples(runner.scratch("treebank"))
    steps = [Step("StoreTreebank", examples.write_treebank)]
    corpus = _store(runner, inputs, examples, steps, _LIGHTER)
    if not corpus.tally.counts["words"]:
        raise InputError("there are no words here; a parser learns from CoNLL-U", str(inputs))
    return corpus


def _store(
    runner: Runner, inputs: Inputs, examples: Examples, steps: list[Step], lighter: int
) -> Corpus:
    ledger, work = runner.ledger("Reading", inputs.size), inputs.work // lighter
    announce_compiling()
    flow: Flow[Any] = replace(over_documents(inputs, steps, ledger), work=work)
    flow = replace(flow, gives=tuple[Tally, str], conclude=lambda it: (it, examples.fingerprint()))
    tally, fingerprint = runner.run(flow)
    return Corpus(examples, fingerprint, ledger.close(tally, inputs), ledger, work)


class Fitted(NamedTuple):
    epoch: int  # the best on dev, or else the last
    on_dev: list[float]  # after each
    rejected: int
    ledger: Ledger


def begun_with(corpus: Corpus, dev: Corpus | None, settings: ModelSettings) -> Json:
    """All that must be the same for work to be resumed. More epochs may be asked for."""
    named = settings.model_dump(mode="json", exclude={"epochs"})
    return {
        "training data": corpus.fingerprint,
        "dev data": dev.fingerprint if dev else fingerprint([]),
        "parser": corpus.tally.parsers,
    } | {f"'{name}'": value for name, value in named.items()}


def fit(
    runner: Runner,
    corpus: Corpus,
    dev: Corpus | None,
    checkpoints: Checkpoints,
    report: Callable[[str], None],
) -> Fitted:
    """Train the epochs that have no checkpoint yet. Those of the best and the last remain."""
    settings, counts = checkpoints.settings, corpus.tally.counts
    documents = counts["documents"] + (dev.tally.counts["documents"] if dev else 0)
    done, kept = checkpoints.latest(with_scores=dev is not None), set[int]()
    if done:
        report(f"Resuming after epoch {done}")
    on_dev = [checkpoints.scores(n).figure for n in range(1, done + 1) if dev]
    ledger = replace(runner.ledger("Training", 0), folder=checkpoints.folder)  # for --resume
    set_aside = ledger.require_few_rejected(documents)
    while done < settings.epochs:
        epochs = range(done + 1, min(done + runner.epochs_per_job, settings.epochs) + 1)
        began, done = time.monotonic(), epochs[-1]
        unit = checkpoints.task.unit
        bar = runner.progress(f"Epoch {epochs[0]}", len(epochs) * counts[unit], unit[:-1])
        ledger, work = replace(ledger, progress=bar), max(corpus.work, dev.work if dev else 0)
        runner.train(
            Training(corpus.examples, dev and dev.examples, checkpoints, epochs, ledger, work)
        )
        set_aside = ledger.require_few_rejected(documents)
        for epoch in epochs:
            line = f"epoch {epoch} of {settings.epochs}: "
            line += f"{(time.monotonic() - began) / len(epochs):.1f} s"
            if dev:
                on_dev.append((scores := checkpoints.scores(epoch)).figure)
                line += f", dev {scores}{settings.gold_label}"
            report(line)
        wanted = {done, best_epoch(on_dev, done)}
        for epoch in {*kept, *epochs} - wanted:
            checkpoints.remove(epoch)
        kept = wanted
    warn_of(set_aside, documents)
    return Fitted(best_epoch(on_dev, done), on_dev, set_aside.rejected, ledger)


def publish(
    out: Publication, trained: bytes, fitted: Fitted, corpus: Corpus, dev: Corpus | None
) -> int:
    """Write the file, and beside it the documents that were rejected. Returns their number."""
    read = [corpus, dev] if dev else [corpus]
    out.write(trained, [*(each.ledger for each in read), fitted.ledger])
    return sum(each.tally.rejected for each in read) + fitted.rejected


def or_a_warning(calibration: Calibration | None) -> Calibration | None:
    if calibration is None:
        cause = "too little text was set aside to calibrate it; give more documents as --dev"
        warn([f"the model gives no confidence and will rewrite nothing, since {cause}"])
    return calibration


def ancestor(model: Model, given: str | None) -> Ancestor:
    name = as_text(os.path.basename(str(given)))
    return Ancestor(name=name, fingerprint=model.fingerprint, syntax=model.known_syntax)


def require_the_same(
    theirs: BaseModel, ours: BaseModel, names: Sequence[str], path: str | None
) -> None:
    for name in names:
        if name in ours.model_fields_set and getattr(ours, name) != (had := getattr(theirs, name)):
            raise InputError(f"this model has {name}: {had}, which training cannot change", path)
