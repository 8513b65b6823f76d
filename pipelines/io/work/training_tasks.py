"""What is trained: a model or a parser. Shards, mixing and checkpoints are the same for both."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from coref_lib.approaches import approach_for
from coref_lib.documents.batches import Batch
from coref_lib.learning.examples import Labelled, examples_in
from coref_lib.learning.mixing import Change, Mixture
from coref_lib.learning.perceptron import train_shard
from coref_lib.learning.treebanks import SyntaxMarks, marks_of, train_parser_shard, treebank_in
from coref_lib.metrics.counts import Counts
from coref_lib.metrics.result import Result
from coref_lib.models.prediction import score_against
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.arrays import Weights
from coref_lib.syntax.builtin.parser_file import TrainedParser, rounded
from coref_lib.syntax.builtin.templates import TEMPLATES
from coref_schemas.model_settings import ModelSettings

from .stored_examples import Shard

Advance = Callable[[float], None]


class TrainingTask(Protocol):
    settings: ModelSettings
    from_model: str | None  # the path or name of the one whose weights it starts with
    unit: str  # the count by which progress is shown
    zero: type  # of what `examine` gives, which adds
    kept: type  # what is stored of the sum of that, with a `figure` that is higher when better

    def learn(
        self, shard: Shard, start: Mixture, seed: Sequence[int], advance: Advance
    ) -> Batch[Change]: ...

    def trained(self, weights: Weights) -> Any: ...

    def examine(self, shard: Shard, trained: Any) -> Batch[Any]: ...

    def to_keep(self, total: Any) -> Any: ...


@dataclass(frozen=True)
class DevScores:
    conll_f1: float
    documents: list[dict[str, Counts]]  # by name

    @property
    def figure(self) -> float:
        return self.conll_f1

    def __str__(self) -> str:
        return f"CoNLL F1 {100 * self.conll_f1:.2f}"


@dataclass
class ModelTask:
    settings: ModelSettings
    from_model: str | None = None
    unit: str = "mentions"
    zero: type = Result
    kept: type = DevScores

    def _read(self, shard: Shard) -> Batch[Labelled]:
        return Batch(shard.name, list(examples_in(shard.rows(), self.settings)))

    def learn(
        self, shard: Shard, start: Mixture, seed: Sequence[int], advance: Advance
    ) -> Batch[Change]:
        return train_shard(self._read(shard), approach_for(self.settings), start, seed, advance)

    def trained(self, weights: Weights) -> SparseModel:
        return SparseModel.trained(self.settings, weights)

    def examine(self, shard: Shard, trained: SparseModel) -> Batch[Result]:
        def scored(it: Labelled) -> Result:
            return score_against(it.record, trained.decode(it.example.features), trained.settings)

        done = self._read(shard).map(scored)
        return done.holding([reduce(operator.iadd, done.items, Result())])

    def to_keep(self, total: Result) -> DevScores:
        return DevScores(total.conll_f1, [row.statistics.counts for row in total._by_name()])


@dataclass
class ParserTask:
    settings: ModelSettings
    from_model: str | None = None
    unit: str = "words"
    zero: type = SyntaxMarks
    kept: type = SyntaxMarks

    def learn(
        self, shard: Shard, start: Mixture, seed: Sequence[int], advance: Advance
    ) -> Batch[Change]:
        documents, step_size = list(treebank_in(shard.rows())), self.settings.step_size
        return Batch(shard.name, [train_parser_shard(documents, start, step_size, seed, advance)])

    def trained(self, weights: Weights) -> TrainedParser:
        return TrainedParser(TEMPLATES, rounded(weights), {})

    def examine(self, shard: Shard, trained: TrainedParser) -> Batch[SyntaxMarks]:
        return Batch(shard.name, [marks_of(it, trained) for it in treebank_in(shard.rows())])

    def to_keep(self, total: SyntaxMarks) -> SyntaxMarks:
        return total
