"""`coref score` and `coref compare`: the metrics of each response, summed over documents."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from coref_lib.documents.batches import Batch, Step
from coref_lib.metrics.document_score import score_responses
from coref_lib.metrics.pairing import Paired
from coref_lib.metrics.result import Result, ScoredDocument, SystemResults
from coref_schemas.settings import Settings
from coref_schemas.stored import Json

from ..io.files import storage
from ..io.files.json_values import values_in, write_value
from ..io.work.progress import warn
from ..runners.runner import Runner
from .evaluation import evaluate, pair_documents


class _Scored(NamedTuple):
    summary: Json
    hints: list[str]
    warnings: list[str]


def _score_batch(
    batch: Batch[Paired], settings: Settings, rows: str | None
) -> Batch[SystemResults]:
    scored, total = batch.map(partial(score_responses, settings=settings)), SystemResults()
    for results in scored.items:
        total += SystemResults(results)
    of_documents = total.detach()
    if rows:
        write_value(storage.join(rows, batch.name), of_documents)
    return scored.holding([total])


def score(
    runner: Runner,
    key: str,
    responses: Sequence[str],
    settings: Settings,
    summarise: Callable[..., Json],
    rows: str | None,
) -> Json:
    """`summarise` gets a `Result` for each response. Given a folder for `rows`, with documents."""

    def conclude(total: SystemResults) -> _Scored:
        for of_batch in values_in(rows, list[list[ScoredDocument]]) if rows else ():
            total.attach(of_batch)
        return _Scored(summarise(*total.each), [*total.hints(responses)], total.warnings)

    pairing = pair_documents(runner, [runner.find_inputs([path]) for path in (key, *responses)])
    pairing = pairing._replace(needs_syntax=settings.match == "head")
    scoring = Step("Score", _score_batch, settings, rows)
    scored = evaluate(runner, pairing, scoring, SystemResults, conclude, _Scored)
    warn(f"{responses[unpaired.response]} {unpaired}" for unpaired in pairing.unpaired)
    warn(scored.hints)
    warn(scored.warnings)
    return scored.summary


def scores_of(runner: Runner, key: str, response: str, settings: Settings) -> Result:
    """With every document's counts, which come to the driver."""
    score(runner, key, [response], settings, lambda result: {}, rows := runner.scratch("rows"))
    stored = values_in(rows, list[list[ScoredDocument]])
    return Result._of([document for (documents,) in stored for document in documents])
