"""Why the structures with large updates need shared steps, and roll-outs the links' own costs."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean

import numpy as np

from benchmarks.harness import Bench
from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.documents.document import Record
from coref_lib.experiments import choose_variants
from coref_lib.features.layout import Features
from coref_lib.features.preparation import Prepared, prepare
from coref_lib.features.weights import weight_count
from coref_lib.formats.config import changed
from coref_lib.learning.examples import make_example
from coref_lib.learning.mixing import Mixture
from coref_lib.learning.perceptron import make_pass
from coref_lib.metrics.result import Result
from coref_lib.models.prediction import score_against
from coref_lib.models.sparse import SparseModel
from coref_schemas.model_settings import ModelSettings
from coref_schemas.stored import Json
from tests.corpora import CLASSIC, read

SHARING = (
    *("pair-per-anaphor", "pair-per-document", "pair-transitive"),
    *("graph-per-document", "mention-entity-graph"),
)


def fitted(examples: list[Example], settings: ModelSettings) -> SparseModel:
    """On one shard."""
    mixture = Mixture.zero(weight_count(settings.hash_bits), settings.uses_adagrad)
    for epoch in range(settings.epochs):
        change = make_pass(approach_for(settings), examples, mixture, (settings.seed, epoch))
        mixture = mixture.after([change])
    return SparseModel.trained(settings, mixture.averaged())


def judged(model: SparseModel, record: Record, features: Features) -> Result:
    return score_against(record, model.decode(features), model.settings)


class _Laboratory:
    def __init__(self, bench: Bench) -> None:
        self._train, self._dev = (
            [
                Prepared(r, prepare(r.document, CLASSIC, [], False))
                for r in read(bench.ontogum(name))
            ]
            for name in ("train.conll", "dev.conll")
        )

    def _trial(self, settings: ModelSettings, documents: int, seed: int) -> Result:
        drawn = random.Random(seed).sample(self._train, documents)
        examples = [make_example(e, r.coreference.chains, settings) for r, e in drawn]
        model, total = fitted(examples, settings.model_copy(update={"seed": seed})), Result()
        for record, evidence in self._dev:
            total += judged(model, record, evidence.features)
        return total

    def row(self, name: str, changes: Json, share: float = 1, seeds: int = 2) -> str:
        """Mean CoNLL F1, with MUC's recall and precision."""
        settings = changed(choose_variants(CLASSIC, [name])[0].settings, changes, name)
        trial = partial(self._trial, settings, round(share * len(self._train)))
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(trial, range(seeds)))
        recall, precision, _ = 100 * np.mean([r.metrics["muc"] for r in results], axis=0)
        return f"{100 * mean(r.conll_f1 for r in results):.1f} ({recall:.0f}, {precision:.0f})"


def learning_curves(bench: Bench) -> None:
    """Dev F1 (MUC recall, precision) from an eighth, a quarter, a half and all of OntoGUM train."""
    laboratory = _Laboratory(bench)
    for name in SHARING:
        for step in ("whole", "shared"):
            curve = (laboratory.row(name, {"parts.step": step}, 1 / n) for n in (8, 4, 2, 1))
            print(f"{name}, {step}:", *curve, flush=True)


def roll_outs(bench: Bench) -> None:
    """Dev F1 (MUC recall, precision) by what a wrong decision costs; the mean of four seeds."""
    row = partial(_Laboratory(bench).row, seeds=4)
    print("no roll-out:", row("mention-entity", {}), flush=True)
    for name in ("mention-entity-b3", "mention-entity-lea"):
        print(f"{name}:", row(name, {}), flush=True)
        alone = {"cost": {"false_new": 0, "wrong_link": 0}}
        print(f"{name}, the metric's cost alone:", row(name, alone), flush=True)
