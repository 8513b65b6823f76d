"""The epochs of training, for a model or a parser: a pipeline for each, or for several."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from coref_lib.runtime.fingerprints import fingerprint
from coref_schemas.settings import ModelSettings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.outputs.publishing import Publication
from ..io.work.checkpoints import Checkpoints, best_epoch
from ..io.work.ledger import Ledger, warn_of
from ..runners.in_process_epochs import epoch_without_beam
from ..runners.runner import Mode, Runner
from .corpus import Corpus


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
        unit = checkpoints.course.unit
        bar = runner.progress(f"Epoch {epochs[0]}", len(epochs) * counts[unit], unit[:-1])
        _train(runner, corpus, dev, checkpoints, epochs, ledger := replace(ledger, progress=bar))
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


def _train(
    runner: Runner,
    corpus: Corpus,
    dev: Corpus | None,
    checkpoints: Checkpoints,
    epochs: range,
    ledger: Ledger,
) -> None:
    examples = corpus.examples, dev.examples if dev else None
    if not (corpus.needs_beam or (dev and dev.needs_beam)):
        for epoch in epochs:
            epoch_without_beam(*examples, checkpoints, epoch, ledger, runner.workers)
        return
    from ..transforms.epoch import TrainEpoch, Training

    training = Training(*examples, checkpoints, scratch := runner.scratch("changes"), ledger)
    mode: Mode = "multi_threading" if (checkpoints.settings.shards or 1) > 1 else "in_memory"
    with runner.pipeline(ledger, mode) as previous:
        for epoch in epochs:
            previous |= f"Epoch {epoch}" >> TrainEpoch(training, epoch)
    storage.remove(scratch)


def publish(
    out: Publication, trained: bytes, fitted: Fitted, corpus: Corpus, dev: Corpus | None
) -> int:
    """Write the file, and beside it the documents that were rejected. Returns their number."""
    read = [corpus, dev] if dev else [corpus]
    out.write(trained, [*(each.ledger for each in read), fitted.ledger])
    return sum(each.tally.rejected for each in read) + fitted.rejected
