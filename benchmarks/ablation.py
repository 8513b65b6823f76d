"""What each part of the extended model is worth, by cross-validation."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import mean
from typing import Any
from unittest import mock

from benchmarks.harness import Bench
from benchmarks.structures import fitted, judged
from coref_lib.approaches.approach import Example
from coref_lib.documents.document import Record
from coref_lib.features import extended, templates
from coref_lib.features.preparation import prepare
from coref_lib.learning.examples import make_example
from coref_lib.metrics.result import Result
from coref_schemas.model_settings import ModelSettings
from tests.corpora import read

FOLDS, SEEDS = 4, range(3)
Labelled = list[tuple[Record, Example]]


def _fold(corpus: Labelled, settings: ModelSettings, fold: int) -> Result:
    training = [example for n, (_, example) in enumerate(corpus) if n % FOLDS != fold]
    model, result = fitted(training, settings), Result()
    for record, example in corpus[fold::FOLDS]:
        result += judged(model, record, example.features)
    return result


def cross_validate(records: list[Record], **changes: Any) -> list[float]:
    """The CoNLL F1 of all folds together, for each seed. A seed also draws the folds."""
    extended.template_arrays.cache_clear()
    settings = ModelSettings(**{"features": "extended", "epochs": 2, "hash_bits": 21} | changes)
    corpus = [
        (r, make_example(prepare(r.document, settings, [], False), r.coreference.chains, settings))
        for r in records
    ]
    scores = []
    for seed in SEEDS:
        shuffled, total = random.Random(seed).sample(corpus, len(corpus)), Result()
        work = partial(_fold, shuffled, settings.model_copy(update={"seed": seed}))
        with ThreadPoolExecutor(2) as pool:
            for result in pool.map(work, range(FOLDS)):
                total += result
        scores.append(100 * total.conll_f1)
    return scores


def ablation(bench: Bench) -> None:
    """Four-fold cross-validation over OntoGUM train and dev (CoNLL-2012), for three seeds."""
    records = read(bench.ontogum("train.conll"), bench.ontogum("dev.conll"))

    def row(name: str, patch: AbstractContextManager | None = None, **changes: Any) -> None:
        with patch or nullcontext():
            scores = cross_validate(records, **changes)
        print(f"{name:<36} {mean(scores):.2f}  {[round(score, 2) for score in scores]}", flush=True)

    row("all")
    groups, lean = templates.GROUPS["extended"], templates.GROUPS["lean"]
    for group in list(groups):
        row(f"without {group}", mock.patch.dict(groups, {group: []}))
    row("one step size for all groups", mock.patch.dict(templates.RATES, extended={}))
    usual = mock.patch("coref_lib.learning.spans._choose", lambda *arguments: None)
    row("usual spans, not learned ones", usual)
    row("perceptron with the hinge loss", update_rule="perceptron", parts={"loss": "hinge"})
    row("lean features", features="lean")
    row("lean, without word classes", mock.patch.dict(lean, classes=[]), features="lean")
    row("classic features, window 50", features="classic", window=50, epochs=5, hash_bits=22)
    extended.template_arrays.cache_clear()
