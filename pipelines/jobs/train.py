"""`coref train`: a pipeline that stores the examples, then one for each epoch or several."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import apache_beam as beam

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.learning.model import Model
from coref_lib.learning.sharding import assign_shards, default_shard_count
from pipelines import outputs, storage
from pipelines.checkpoints import EPOCHS, Checkpoints
from pipelines.inputs import Inputs
from pipelines.progress import announce_compiling, progress_bar, say
from pipelines.runners.runner import Mode, Runner
from pipelines.steps.documents import process
from pipelines.steps.mentions import preparing
from pipelines.tally import REJECTED, Tally, gold_label
from pipelines.transforms import training
from pipelines.unfinished import fingerprint, unfinished_work
from schemas.settings import ModelSettings, Settings


@dataclass(frozen=True)
class Trained:
    model: Model
    tally: Tally  # of the training documents, with the rejections of the dev ones too


def train(
    runner: Runner, out: str, settings: Settings, overwrite: bool = False, resume: bool = False
) -> Trained:
    approach_for(settings.of_model())
    inputs, dev_inputs = runner.find_inputs(settings.train), runner.find_inputs(settings.dev)
    outputs.check_file(out := runner.reachable(out), overwrite)
    corpus = store_examples(runner, inputs, settings)
    dev = store_examples(runner, dev_inputs, settings) if settings.dev else Tally()
    say(corpus.describe())
    model_settings = with_shard_count(settings.of_model(), corpus)
    begun_with = {"training data": _fingerprint(corpus), "dev data": _fingerprint(dev)} | {
        f"'{name}'": value for name, value in model_settings.model_dump(mode="json").items()
    }
    del begun_with["'epochs'"]  # more may be asked for
    folder = f"{storage.absolute(out)}.partial"
    with unfinished_work(folder, begun_with, resume, EPOCHS):
        checkpoints = Checkpoints(folder, model_settings)
        fitted = fit(runner, corpus, dev, checkpoints, say)
        model = training.model_after(fitted.epoch, checkpoints)
        model.training.update(
            counts=dict(corpus.counts),
            fingerprint=begun_with["training data"],
            inputs=[os.path.basename(name.rstrip("/")) for name in inputs.names],
            epoch=fitted.epoch,
            dev_conll_f1=fitted.dev_f1,
        )
        corpus.rejections += dev.rejections
        corpus.write_rejected(f"{out}.{REJECTED}")
        storage.write(out, model.to_bytes())
    return Trained(model, corpus)


def store_examples(runner: Runner, inputs: Inputs, settings: Settings) -> Tally:
    folder, model_settings = runner.scratch("examples"), settings.of_model()
    write = partial(training.write_examples, folder=folder, settings=model_settings)
    announce_compiling()
    tally = process(runner, "Reading", inputs, preparing(model_settings, settings.parser), write)
    tally.check(inputs, settings.max_rejected)
    if not tally.counts["gold_links"]:
        cause = "there are no coreference chains here; training needs annotated documents"
        if tally.counts["gold_mentions"]:
            cause = "no chain here has two mentions that the mention rules find"
        raise InputError(cause, str(inputs))
    return tally


def _fingerprint(corpus: Tally) -> str:
    return fingerprint(sorted(document.identity for document in corpus.products))


def with_shard_count(settings: ModelSettings, corpus: Tally) -> ModelSettings:
    per_shard = approach_for(settings).mentions_per_shard
    wanted = settings.shards or default_shard_count(corpus.counts["mentions"], per_shard)
    return settings.model_copy(update={"shards": min(wanted, len(corpus.products))})


def _store_shards(runner: Runner, documents: list[training.Stored], settings: ModelSettings) -> str:
    identities, costs = [d.identity for d in documents], [d.arcs for d in documents]
    shards = assign_shards(identities, costs, settings.shards or 1, settings.seed)
    return runner.store([(n, [documents[d] for d in shard]) for n, shard in enumerate(shards)])


def _store_by_file(runner: Runner, documents: list[training.Stored]) -> str:
    by_file = groupby(sorted(documents, key=lambda d: d.path), key=lambda d: d.path)
    return runner.store([list(group) for _, group in by_file])


def _epochs(numbers: range, work: training.Training, pipeline: Any) -> Any:
    done = pipeline | beam.Create([numbers.start - 1])
    for number in numbers:
        done |= f"Epoch {number}" >> training.TrainEpoch(work)
    return done


class Fitted(NamedTuple):
    epoch: int  # the best on dev, or else the last
    dev_f1: list[float]  # after each


def fit(
    runner: Runner,
    corpus: Tally,
    dev: Tally,
    checkpoints: Checkpoints,
    report: Callable[[str], None],
) -> Fitted:
    """Train the epochs that have no checkpoint yet. Those of the best and the last remain."""
    settings = checkpoints.settings
    shards = _store_shards(runner, corpus.products, settings)
    held_out = _store_by_file(runner, dev.products) if dev.products else None
    mode: Mode = "multi_threading" if (settings.shards or 1) > 1 else "in_memory"
    done, kept = checkpoints.latest(with_scores=bool(held_out)), set[int]()
    if done:
        report(f"Resuming after epoch {done}")
    dev_f1 = [checkpoints.scores(n)["conll_f1"] for n in range(1, done + 1) if held_out]
    while done < settings.epochs:
        numbers = range(done + 1, min(done + runner.epochs_per_job, settings.epochs) + 1)
        began, total = time.monotonic(), len(numbers) * corpus.counts["mentions"]
        with progress_bar(f"Epoch {numbers[0]}", total, "mention", runner.is_local) as progress:
            work = training.Training(
                checkpoints, shards, held_out, runner.scratch("changes"), progress
            )
            done = runner.compute(partial(_epochs, numbers, work), mode)
        storage.remove(work.changes)
        for number in numbers:
            line = f"epoch {number} of {settings.epochs}: "
            line += f"{(time.monotonic() - began) / len(numbers):.1f} s"
            if held_out:
                dev_f1.append(checkpoints.scores(number)["conll_f1"])
                line += f", dev CoNLL F1 {100 * dev_f1[-1]:.2f}{gold_label(settings)}"
            report(line)
        wanted = {done, _best(dev_f1, done)}
        for number in {*kept, *numbers} - wanted:
            checkpoints.remove(number)
        kept = wanted
    return Fitted(_best(dev_f1, done), dev_f1)


def _best(dev_f1: list[float], last: int) -> int:
    return dev_f1.index(max(dev_f1)) + 1 if dev_f1 else last
