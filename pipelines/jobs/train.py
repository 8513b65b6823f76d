"""`coref train`: a pipeline that stores the examples, then one for each epoch or several."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from coref_lib.approaches import approach_for
from coref_lib.runtime.fingerprints import fingerprint
from coref_schemas.settings import ModelSettings, Settings
from coref_schemas.stored import Json, Provenance

from ..io.files import storage
from ..io.outputs.folders import check_file
from ..io.work.checkpoints import EPOCHS, Checkpoints
from ..io.work.ledger import REJECTED, Ledger, warn_of, write_rejected
from ..io.work.progress import say
from ..io.work.unfinished import unfinished_work
from ..runners.runner import Mode, Runner
from ..transforms.epoch import TrainEpoch, Training
from .corpus import Corpus, store_corpus


class Fitted(NamedTuple):
    epoch: int  # the best on dev, or else the last
    dev_f1: list[float]  # after each
    rejected: int
    ledger: Ledger


def train(
    runner: Runner, out: str, settings: Settings, overwrite: bool = False, resume: bool = False
) -> tuple[Provenance, int]:
    """Also returns how many documents were rejected."""
    approach_for(settings.of_model())
    inputs, dev_inputs = runner.find_inputs(settings.train), runner.find_inputs(settings.dev)
    check_file(out := runner.reachable(out), overwrite)
    corpus = store_corpus(runner, inputs, settings)
    dev = store_corpus(runner, dev_inputs, settings) if settings.dev else None
    say(corpus.tally.describe())
    of_model, folder = (
        corpus.with_shard_count(settings.of_model()),
        f"{storage.absolute(out)}.partial",
    )
    with unfinished_work(folder, _begun_with(corpus, dev, of_model), resume, EPOCHS):
        checkpoints = Checkpoints(folder, of_model)
        fitted = fit(runner, corpus, dev, checkpoints, say)
        provenance = Provenance(
            counts=corpus.tally.counts,
            fingerprint=corpus.fingerprint,
            inputs=[os.path.basename(name.rstrip("/")) for name in inputs.names],
            epoch=fitted.epoch,
            dev_conll_f1=fitted.dev_f1,
        )
        if corpus.tally.parsers:
            provenance.parsers = corpus.tally.parsers
        read = [corpus, dev] if dev else [corpus]
        write_rejected([*(each.ledger for each in read), fitted.ledger], f"{out}.{REJECTED}")
        storage.write(out, replace(checkpoints.model(fitted.epoch), training=provenance).to_bytes())
    return provenance, sum(each.tally.rejected for each in read) + fitted.rejected


def _begun_with(corpus: Corpus, dev: Corpus | None, settings: ModelSettings) -> Json:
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
    mode: Mode = "multi_threading" if (settings.shards or 1) > 1 else "in_memory"
    done, kept = checkpoints.latest(with_scores=dev is not None), set[int]()
    if done:
        report(f"Resuming after epoch {done}")
    dev_f1 = [checkpoints.scores(n).conll_f1 for n in range(1, done + 1) if dev]
    ledger = replace(runner.ledger("Training", 0), folder=checkpoints.folder)  # for --resume
    set_aside = ledger.require_few_rejected(documents)
    while done < settings.epochs:
        epochs = range(done + 1, min(done + runner.epochs_per_job, settings.epochs) + 1)
        began, done = time.monotonic(), epochs[-1]
        bar = runner.progress(f"Epoch {epochs[0]}", len(epochs) * counts["mentions"], "mention")
        ledger, scratch = replace(ledger, progress=bar), runner.scratch("changes")
        training = Training(
            corpus.examples, dev.examples if dev else None, checkpoints, scratch, ledger
        )
        with runner.pipeline(ledger, mode) as previous:
            for epoch in epochs:
                previous |= f"Epoch {epoch}" >> TrainEpoch(training, epoch)
        storage.remove(scratch)
        set_aside = ledger.require_few_rejected(documents)
        for epoch in epochs:
            line = f"epoch {epoch} of {settings.epochs}: "
            line += f"{(time.monotonic() - began) / len(epochs):.1f} s"
            if dev:
                dev_f1.append(checkpoints.scores(epoch).conll_f1)
                line += f", dev CoNLL F1 {100 * dev_f1[-1]:.2f}{settings.gold_label}"
            report(line)
        wanted = {done, _best(dev_f1, done)}
        for epoch in {*kept, *epochs} - wanted:
            checkpoints.remove(epoch)
        kept = wanted
    warn_of(set_aside, documents)
    return Fitted(_best(dev_f1, done), dev_f1, set_aside.rejected, ledger)


def _best(dev_f1: list[float], last: int) -> int:
    return dev_f1.index(max(dev_f1)) + 1 if dev_f1 else last
