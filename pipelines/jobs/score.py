"""`coref score` and `coref compare`: the metrics of each response, summed over documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from coref_lib.documents.batches import Batch
from coref_lib.metrics.document_score import score_responses
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import Result, ScoredDocument, SystemResults
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.files.values import values_in, write_value
from ..io.work.progress import warn
from ..runners.runner import Runner
from .evaluation import evaluate, pair_documents


class _Scored(NamedTuple):
    summary: Json
    hints: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Scoring:
    responses: Sequence[str]
    settings: Settings
    summarise: Callable[..., Json]
    rows: str | None  # a folder for each document's counts, if the summary needs them
    zero = SystemResults
    summary_type = _Scored

    def load(self) -> Callable[[Paired], list[Result]]:
        return partial(score_responses, settings=self.settings)

    def add_up(self, batch: Batch[list[Result]]) -> SystemResults:
        total = SystemResults([Result() for _ in self.responses])
        for results in batch.items:
            total += SystemResults(results)
        rows = total.detach()
        if self.rows:
            write_value(storage.join(self.rows, batch.name), rows)
        return total

    def conclude(self, total: SystemResults) -> _Scored:
        for rows in values_in(self.rows, list[list[ScoredDocument]]) if self.rows else ():
            total.attach(rows)
        return _Scored(self.summarise(*total.each), [*total.hints(self.responses)], total.warnings)


def scores_of(runner: Runner, key: str, response: str, settings: Settings) -> Result:
    """With every document's counts, which come to the driver."""
    scoring = _Scoring([response], settings, lambda result: {}, runner.scratch("rows"))
    _score(runner, key, scoring)
    rows = values_in(str(scoring.rows), list[list[ScoredDocument]])
    return Result._of([document for (documents,) in rows for document in documents])


def score(
    runner: Runner,
    key: str,
    responses: Sequence[str],
    settings: Settings,
    summarise: Callable[..., Json],
    needs_documents: bool,
) -> Json:
    """`summarise` gets a `Result` for each response, with its documents only if it needs them."""
    rows = runner.scratch("rows") if needs_documents else None
    return _score(runner, key, _Scoring(responses, settings, summarise, rows))


def _score(runner: Runner, key: str, scoring: _Scoring) -> Json:
    responses = scoring.responses
    pairing = pair_documents(runner, [runner.find_inputs([path]) for path in (key, *responses)])
    pairing = pairing._replace(needs_syntax=scoring.settings.match == "head")
    scored = evaluate(runner, pairing, scoring)
    warn(f"{responses[unpaired.response]} {unpaired}" for unpaired in pairing.unpaired)
    warn(scored.hints)
    warn(scored.warnings)
    return scored.summary
