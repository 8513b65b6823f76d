"""`coref score` and `coref compare`: the metrics of each response, summed over documents."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from coref_lib.errors import InputError
from coref_lib.metrics.documents import score_document
from coref_lib.metrics.result import Result
from pipelines.evaluation import Pairs, evaluate, pair_documents
from pipelines.runners.runner import Runner
from pipelines.tally import warn
from schemas.settings import Settings


class Results:
    """A result for each response."""

    def __init__(self, each: Sequence[Result] = ()) -> None:
        self.each = list(each)

    def __iadd__(self, other: "Results") -> "Results":
        self.each += [Result() for _ in other.each[len(self.each) :]]
        for own, added in zip_longest(self.each, other.each, fillvalue=Result()):
            own += added
        return self


def _score(task: int, pairs: Pairs, singletons: str, match: str) -> Results:
    results = Results()
    for key, responses in pairs:
        count = partial(score_document, key.document, key.coreference)
        try:
            results += Results([count(r.coreference, singletons, match) for r in responses])
        except InputError as error:
            raise InputError(error.cause, key.source.path) from None
    return results


def score(
    runner: Runner, key: Sequence[str], responses: Sequence[str], settings: Settings
) -> list[Result]:
    measure = partial(_score, singletons=settings.singletons, match=settings.match)
    inputs = [runner.find_inputs([response]) for response in responses]
    rows, warnings = pair_documents(runner, runner.find_inputs(key), inputs)
    results = evaluate(runner, rows, measure, Results).each
    warn(warnings)
    for name, result in zip(responses, results, strict=True):
        found, in_key, _, in_response = result._total["mentions"]
        if not (in_key and in_response):
            warn([f"{name if in_key else 'the key'} has no mentions at all"])
        elif not found:
            warn([f"no mention of {name} is in the key; do their offsets count alike?"])
    warn([warning for result in results for warning in result.warnings])
    return results
