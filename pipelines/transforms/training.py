"""An epoch of iterative parameter mixing. Only references and sparse changes are shuffled."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
import xxhash
from apache_beam.utils.shared import Shared

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.document import Chains, Coreference, Document
from coref_lib.learning.examples import make_example
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.learning.model import Model
from coref_lib.learning.perceptron import train_shard
from coref_lib.metrics.documents import score_document
from coref_lib.metrics.result import Result
from coref_lib.resolution import resolve
from pipelines import storage
from pipelines.progress import Progress
from pipelines.tally import Tally
from pipelines.transforms.mentions import count_prepared
from pipelines.transforms.stages import AddUp, Batch, Spread
from schemas.settings import ModelSettings


class Stored(NamedTuple):
    """Where a training document is, in the job's scratch folder."""

    identity: str  # its name and a hash of its content
    arcs: int
    path: str
    offset: int


def write_examples(batch: Batch, folder: str, settings: ModelSettings) -> Tally:
    path = storage.join(folder, batch.name)
    tally, offset = Tally(count_prepared(batch.items)), 0
    with storage.create(path) as file:
        for record, document, mentions, features in batch.items:
            chains = record.coreference.chains
            example = make_example(document, mentions, features, chains, settings)
            entities = example.entities
            content = xxhash.xxh3_64_hexdigest(
                features.values.tobytes() + features.extension.traits.tobytes() + entities.tobytes()
            )
            arcs = int(example.candidates.near.sum()) + len(example.candidates.further)
            tally.products.append(Stored(f"{record.document.id} {content}", arcs, path, offset))
            labels = entities[entities >= 0]
            tally.counts.update(arcs=arcs, gold_links=len(labels) - len(set(labels.tolist())))
            data = pickle.dumps((example, Document(document.id, [], []), chains))
            file.write(data)
            offset += len(data)
    return tally


def read_examples(documents: Sequence[Stored]) -> list[tuple[Example, Document, Chains]]:
    loaded = {}
    by_place = sorted(documents, key=lambda stored: (stored.path, stored.offset))
    for path, in_file in groupby(by_place, key=lambda stored: stored.path):
        with storage.open_file(path) as file:
            for stored in in_file:
                file.seek(stored.offset)
                loaded[stored] = pickle.load(file)  # this job's own worker wrote it
    return [loaded[stored] for stored in documents]


def save_mixture(mixture: Mixture, path: str) -> str:
    with storage.create(path) as file:
        for array in (mixture.weights, mixture.summed, np.array(mixture.steps)):
            np.save(file, array)
        np.save(file, np.zeros(0, np.float32) if mixture.squares is None else mixture.squares)
    return path


def load_mixture(path: str) -> Mixture:
    with storage.open_file(path) as file:
        weights, summed, steps, squares = (np.load(file) for _ in range(4))
    return Mixture(weights, summed, int(steps), squares if len(squares) else None)


class TrainEpoch(beam.PTransform):
    """From the path of one epoch's mixture to the path of the next."""

    def __init__(
        self,
        shards: list[list[Stored]],
        settings: ModelSettings,
        epoch: int,
        target: str,
        progress: Progress,
    ) -> None:
        super().__init__()
        self._shards, self._settings, self._epoch = shards, settings, epoch
        self._target, self._progress = target, progress

    def expand(self, start: beam.PCollection) -> beam.PCollection:
        previous = beam.pvalue.AsSingleton(start)
        return (
            start.pipeline
            | beam.Create([list(enumerate(self._shards))])
            | Spread()
            | beam.Map(_train, previous, self._settings, self._epoch, self._progress)
            | beam.CombineGlobally(AddUp(Change.zero)).without_defaults()
            | beam.Map(_mix, previous, self._target)
        )


def _train(
    numbered: tuple[int, list[Stored]],
    start: str,
    settings: ModelSettings,
    epoch: int,
    progress: Progress,
) -> Change:
    shard, documents = numbered
    mixture = load_mixture(start)
    examples = [example for example, *_ in read_examples(documents)]
    seed = settings.seed, epoch, shard
    return train_shard(
        approach_for(settings), examples, mixture.weights, seed, progress.advance, mixture.squares
    )


def _mix(change: Change, start: str, target: str) -> str:
    return save_mixture(load_mixture(start).after(change), target)


class _ScoreDocuments(beam.DoFn):
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._shared = settings, Shared()

    def process(self, documents: list[Stored], mixture: str) -> Iterator[Result]:
        def load() -> Model:
            return Model(self._settings, load_mixture(mixture).averaged(), {})

        model = self._shared.acquire(load, tag=mixture)
        for example, document, chains in read_examples(documents):
            response = resolve(model, example.features, with_links=False)
            yield score_document(document, Coreference(chains), response, "keep", "exact")


class ScoreEpoch(beam.PTransform):
    """From the path of a mixture to the scores of its average on held-out documents."""

    def __init__(self, documents: list[Stored], settings: ModelSettings) -> None:
        super().__init__()
        by_file = groupby(sorted(documents, key=lambda d: d.path), key=lambda d: d.path)
        self._groups, self._settings = [list(group) for _, group in by_file], settings

    def expand(self, mixture: beam.PCollection) -> Any:
        return (
            mixture.pipeline
            | beam.Create([self._groups])
            | Spread()
            | beam.ParDo(_ScoreDocuments(self._settings), beam.pvalue.AsSingleton(mixture))
            | beam.CombineGlobally(AddUp(Result))
        )
