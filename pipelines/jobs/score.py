"""`coref score`: the metrics, summed over documents."""

from collections.abc import Sequence

from coref_lib.metrics.counts import Statistics
from coref_lib.metrics.definitions import count_document
from pipelines.evaluation import Pairs, evaluate
from pipelines.inputs import find_inputs
from pipelines.runners.runner import Runner


def _count(task: int, pairs: Pairs) -> Statistics:
    counts = (count_document(key.coreference.chains, r.coreference.chains) for key, (r,) in pairs)
    return sum(counts, Statistics())


def score(runner: Runner, key: Sequence[str], response: str) -> Statistics:
    return evaluate(runner, find_inputs(key), [find_inputs([response])], _count, Statistics)
