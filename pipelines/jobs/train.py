"""`coref train`: a pipeline that stores the examples, then one for each epoch."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam
import xxhash

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.features.slots import weight_count
from coref_lib.learning.mixing import Mixture
from coref_lib.learning.model import Model
from coref_lib.learning.sharding import assign_shards, default_shard_count
from coref_lib.metrics.result import Result
from pipelines import outputs, storage
from pipelines.inputs import Inputs, find_inputs
from pipelines.progress import announce_compiling, progress_bar, say
from pipelines.runners.runner import Mode, Runner, mode_for
from pipelines.tally import Tally, gold_label
from pipelines.transforms import training
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.mentions import ExtractMentions
from pipelines.transforms.parsing import AddSyntax
from pipelines.transforms.stages import Write
from schemas.settings import ModelSettings, Settings

_WORTH_THREADS = 3_000_000  # arcs


@dataclass(frozen=True)
class Trained:
    model: Model
    tally: Tally  # of the training documents, with the rejections of the dev ones too


def train(runner: Runner, out: str, settings: Settings, overwrite: bool = False) -> Trained:
    approach_for(settings.of_model())
    inputs, dev_inputs = find_inputs(settings.train), find_inputs(settings.dev)
    outputs.check_file(out, overwrite)
    corpus = store_examples(runner, inputs, settings)
    dev = store_examples(runner, dev_inputs, settings) if settings.dev else Tally()
    say(corpus.describe())
    model = fit(runner, corpus, dev, settings.of_model())
    model.training["inputs"] = [os.path.basename(name.rstrip("/")) for name in inputs.names]
    storage.write(out, model.to_bytes())
    corpus.rejections += dev.rejections
    return Trained(model, corpus)


def store_examples(runner: Runner, inputs: Inputs, settings: Settings) -> Tally:
    folder, model_settings = runner.scratch("examples"), settings.of_model()
    with progress_bar("Reading", inputs.size, "B", runner.is_local) as progress:
        tally: Tally = runner.compute(
            lambda pipeline: (
                pipeline
                | ReadDocuments(inputs, progress)
                | AddSyntax(settings.parser)
                | ExtractMentions(model_settings)
                | Write(partial(training.write_examples, folder=folder, settings=model_settings))
            ),
            mode_for(inputs.work),
        )
    tally.check(inputs, settings.max_rejected)
    if not tally.counts["gold_links"]:
        cause = "there are no coreference chains here; training needs annotated documents"
        if tally.counts["gold_mentions"]:
            cause = "no chain here has two mentions that the mention rules find"
        raise InputError(cause, str(inputs))
    return tally


def _shards(documents: Sequence[training.Stored], count: int, seed: int) -> list[list[Any]]:
    identities, costs = [d.identity for d in documents], [d.arcs for d in documents]
    return [
        [documents[i] for i in shard] for shard in assign_shards(identities, costs, count, seed)
    ]


class Epoch(NamedTuple):
    mixture: str  # the path of the weights after it
    seconds: float  # of training alone
    dev: Result | None


def run_epochs(
    runner: Runner, corpus: Tally, dev: Tally, settings: ModelSettings
) -> Iterator[Epoch]:
    """The caller removes each mixture once the next has been made from it."""
    announce_compiling()
    shards = _shards(corpus.products, _shard_count(corpus, settings), settings.seed)
    mode: Mode = "multi_threading" if len(shards) > 1 else "in_memory"
    start = Mixture.zero(weight_count(settings.hash_bits), settings.uses_adagrad)
    path = first = training.save_mixture(start, runner.scratch("mixture"))
    for epoch in range(1, settings.epochs + 1):
        began, label = time.monotonic(), f"Epoch {epoch}"
        with progress_bar(label, corpus.counts["mentions"], "mention", runner.is_local) as progress:
            step = training.TrainEpoch(shards, settings, epoch, runner.scratch("mixture"), progress)
            path = runner.compute(partial(_from, path, step), mode)
        seconds = time.monotonic() - began
        storage.remove(first)
        yield Epoch(
            path, seconds, score_epoch(runner, path, dev, settings) if dev.products else None
        )


def score_epoch(runner: Runner, mixture: str, dev: Tally, settings: ModelSettings) -> Result:
    mode: Mode = "multi_threading" if dev.counts["arcs"] > _WORTH_THREADS else "in_memory"
    return runner.compute(
        partial(_from, mixture, training.ScoreEpoch(dev.products, settings)), mode
    )


def _from(path: str, step: Any, pipeline: Any) -> Any:
    return pipeline | beam.Create([path]) | step


def _shard_count(corpus: Tally, settings: ModelSettings) -> int:
    per_shard = approach_for(settings).mentions_per_shard
    wanted = settings.shards or default_shard_count(corpus.counts["mentions"], per_shard)
    return min(wanted, len(corpus.products))


def fit(runner: Runner, corpus: Tally, dev: Tally, settings: ModelSettings) -> Model:
    """The averaged weights after the last epoch or, with dev documents, after the best."""
    kept: set[str] = set()
    best = ""
    dev_f1: list[float] = []
    for number, epoch in enumerate(run_epochs(runner, corpus, dev, settings), 1):
        report = f"epoch {number} of {settings.epochs}: {epoch.seconds:.1f} s"
        if epoch.dev is None or epoch.dev.conll_f1 > max(dev_f1, default=-1):
            best = epoch.mixture
        if epoch.dev is not None:
            dev_f1.append(epoch.dev.conll_f1)
            report += f", dev CoNLL F1 {100 * dev_f1[-1]:.2f}{gold_label(settings)}"
        say(report)
        for path in kept - {best}:
            storage.remove(path)
        kept = {best, epoch.mixture}
    identities = "\n".join(sorted(document.identity for document in corpus.products))
    history = {
        "counts": dict(corpus.counts),
        "fingerprint": xxhash.xxh3_64_hexdigest(identities.encode()),
        "epoch": dev_f1.index(max(dev_f1)) + 1 if dev_f1 else settings.epochs,
        "dev_conll_f1": dev_f1,
    }
    settings = settings.model_copy(update={"shards": _shard_count(corpus, settings)})
    model = Model.trained(settings, training.load_mixture(best).averaged())
    model.training.update(history)
    return model
