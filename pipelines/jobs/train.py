"""`coref train`: a pipeline that stores the examples, then one for each epoch."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam
import xxhash

from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.features.slots import weight_count
from coref_lib.learning.mixing import Mixture
from coref_lib.learning.model import Model
from coref_lib.learning.sharding import assign_shards, default_shard_count
from pipelines import outputs, storage
from pipelines.inputs import Inputs, find_inputs
from pipelines.progress import announce_compiling, progress_bar, say
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms import training
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.mentions import ExtractMentions
from pipelines.transforms.stages import Write
from schemas.settings import ModelSettings, Settings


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
                | ExtractMentions(model_settings)
                | Write(partial(training.write_examples, folder=folder, settings=model_settings))
            ),
            mode_for(inputs.size),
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


def fit(runner: Runner, corpus: Tally, dev: Tally, settings: ModelSettings) -> Model:
    """The averaged weights after the last epoch or, with dev documents, after the best."""
    announce_compiling()
    wanted = settings.shards or default_shard_count(corpus.counts["mentions"])
    shards = _shards(corpus.products, wanted, settings.seed)
    settings = settings.model_copy(update={"shards": len(shards)})
    start = Mixture.zero(weight_count(settings.hash_bits))
    latest = best = training.save_mixture(start, runner.scratch("mixture"))
    dev_f1: list[float] = []
    for epoch in range(1, settings.epochs + 1):
        began, stale = time.monotonic(), {latest, best}
        latest, f1 = _run_epoch(runner, latest, epoch, shards, corpus, dev, settings)
        report = f"epoch {epoch} of {settings.epochs}: {time.monotonic() - began:.1f} s"
        if f1 is None or f1 > max(dev_f1, default=-1):
            best = latest
        if f1 is not None:
            dev_f1.append(f1)
            report += f", dev CoNLL F1 {100 * f1:.2f}"
        say(report)
        for path in stale - {best}:
            storage.remove(path)
    identities = "\n".join(sorted(document.identity for document in corpus.products))
    history = {
        "counts": dict(corpus.counts),
        "fingerprint": xxhash.xxh3_64_hexdigest(identities.encode()),
        "epoch": dev_f1.index(max(dev_f1)) + 1 if dev_f1 else settings.epochs,
        "dev_conll_f1": dev_f1,
    }
    return Model(settings, training.load_mixture(best).averaged(), history)


def _run_epoch(
    runner: Runner,
    start: str,
    epoch: int,
    shards: list[list[training.Stored]],
    corpus: Tally,
    dev: Tally,
    settings: ModelSettings,
) -> tuple[str, float | None]:
    target = runner.scratch("mixture")
    label = f"Epoch {epoch}"
    with progress_bar(label, corpus.counts["mentions"], "mention", runner.is_local) as progress:

        def build(pipeline: Any) -> Any:
            step = training.TrainEpoch(shards, settings, epoch, target, progress)
            mixture = pipeline | beam.Create([start]) | step
            return (
                mixture | training.ScoreEpoch(dev.products, settings) if dev.products else mixture
            )

        result = runner.compute(build, "multi_threading" if len(shards) > 1 else "in_memory")
    return target, result.conll_f1() if dev.products else None
