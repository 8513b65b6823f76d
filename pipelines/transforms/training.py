"""An epoch of iterative parameter mixing. Only references are shuffled."""

import pickle
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import apache_beam as beam
import xxhash
from apache_beam.utils.shared import Shared

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.document import Chains, Coreference, Document
from coref_lib.learning.examples import make_example
from coref_lib.learning.mixing import Change
from coref_lib.learning.model import Model
from coref_lib.learning.perceptron import train_shard
from coref_lib.metrics.documents import score_document
from coref_lib.metrics.result import Result
from coref_lib.resolution import resolve
from pipelines import storage
from pipelines.checkpoints import Checkpoints
from pipelines.progress import Progress
from pipelines.steps.batches import Batch
from pipelines.steps.mentions import count_prepared
from pipelines.tally import Tally
from pipelines.transforms.stages import AddUp, Deal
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
            arcs = example.candidates.arcs()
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


class Training(NamedTuple):
    checkpoints: Checkpoints
    shards: str  # where `Runner.store` put the documents of each, with its number
    dev: str | None  # and groups of held-out documents
    changes: str  # a folder for the shards' changes, which are too large for Flink's shuffle
    progress: Progress


class TrainEpoch(beam.PTransform):
    """From the number of one epoch to that of the next, once its checkpoint is written."""

    def __init__(self, training: Training) -> None:
        super().__init__()
        self._training = training

    def expand(self, previous: beam.PCollection) -> beam.PCollection:
        epoch, checkpoints = beam.pvalue.AsSingleton(previous), self._training.checkpoints
        trained = (
            previous.pipeline
            | "Shards" >> Deal(self._training.shards)
            | beam.Map(_train, epoch, self._training)
            | "Gather" >> beam.CombineGlobally(AddUp(list)).without_defaults()
            | beam.Map(_mix, epoch, checkpoints)
        )
        if self._training.dev is None:
            return trained
        epoch = beam.pvalue.AsSingleton(trained)
        return (
            previous.pipeline
            | "Dev" >> Deal(self._training.dev)
            | beam.ParDo(_ScoreDocuments(checkpoints), epoch)
            | "Score" >> beam.CombineGlobally(AddUp(Result)).without_defaults()
            | beam.Map(_save_scores, epoch, checkpoints)
        )


def _train(numbered: tuple[int, list[Stored]], previous: int, training: Training) -> list[str]:
    shard, documents = numbered
    settings, mixture = training.checkpoints.settings, training.checkpoints.load(previous)
    examples = [example for example, *_ in read_examples(documents)]
    seed, advance = (settings.seed, previous + 1, shard), training.progress.advance
    approach = approach_for(settings)
    change = train_shard(approach, examples, mixture.weights, seed, advance, mixture.squares)
    path = storage.join(training.changes, f"{previous + 1}-{shard}")
    storage.write(path, pickle.dumps(change, pickle.HIGHEST_PROTOCOL))
    return [path]


def _mix(paths: list[str], previous: int, checkpoints: Checkpoints) -> int:
    change = sum((pickle.loads(storage.read(path)) for path in paths), Change.zero())
    checkpoints.save(previous + 1, checkpoints.load(previous).after(change))
    return previous + 1


def _save_scores(result: Result, epoch: int, checkpoints: Checkpoints) -> int:
    checkpoints.save_scores(epoch, result)
    return epoch


def model_after(epoch: int, checkpoints: Checkpoints) -> Model:
    return Model.trained(checkpoints.settings, checkpoints.load(epoch).averaged())


class _ScoreDocuments(beam.DoFn):
    def __init__(self, checkpoints: Checkpoints) -> None:
        self._checkpoints, self._shared = checkpoints, Shared()

    def process(self, documents: list[Stored], epoch: int) -> Iterator[Result]:
        model = self._shared.acquire(partial(model_after, epoch, self._checkpoints), tag=epoch)
        for example, document, chains in read_examples(documents):
            response = resolve(model, example.features, False, example.candidates)
            yield score_document(document, Coreference(chains), response, "keep", "exact")
