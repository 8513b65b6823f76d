"""The speed and accuracy of training with the classic features."""

import re
import time
from statistics import mean

import numpy as np

from benchmarks.harness import Bench, coref
from coref_lib.approaches import approach_for
from coref_lib.features.preparation import prepare
from coref_lib.features.weights import new_learner, weight_count
from coref_lib.learning.examples import make_example
from tests.corpora import CLASSIC, SAMPLE, read
from tests.reference_ranker import ReferenceRanker, Text


def training(bench: Bench) -> None:
    """Five epochs with the classic features on OntoGUM train, scored on dev."""
    sample = SAMPLE / "train.conll", "--features", "classic", "--overwrite"
    coref("train", *sample, "--out", bench.folder / "compiles.coref")
    for suffix in ("conll", "conllu"):
        model, classic = bench.folder / f"{suffix}.coref", ("--features", "classic", "--overwrite")
        command = "train", bench.ontogum(f"train.{suffix}"), "--out", model, *classic
        trained = coref(*command)
        dev = coref(
            "prepare", bench.ontogum(f"dev.{suffix}"), "--out", bench.folder / "dev", *classic
        )
        found = re.findall(r"[\d.]+%", dev.out)[0]
        print(
            f"{suffix}: {trained}, F1 {bench.dev_f1(model, suffix):.2f}, {found} of gold mentions"
        )


def kernels(bench: Bench) -> None:
    """One training pass over three dev documents: the kernels against the reference ranker."""
    ranking, ranker = approach_for(CLASSIC), ReferenceRanker()
    learner = new_learner(np.zeros(weight_count(22), np.float32))
    for array in (learner.weights, learner.timed_changes):
        array.fill(0)  # or the short pass would time the first touch of these pages
    arcs, compiled, plain = 0, 0.0, 0.0
    for record in read(bench.ontogum("dev.conll"))[:3]:
        document, mentions, *_ = evidence = prepare(record.document, CLASSIC, [])
        example = make_example(evidence, record.coreference.chains, CLASSIC)
        text = Text(document, mentions, example.entities.tolist())
        ranking.learn(example, 0, 0, learner)  # loads the compiled code
        began = time.perf_counter()
        ranking.learn(example, 0, len(mentions), learner)
        halfway = time.perf_counter()
        for anaphor in range(len(mentions)):
            ranker.learn(text, anaphor)
        compiled, plain = compiled + halfway - began, plain + time.perf_counter() - halfway
        arcs += len(mentions) * (len(mentions) - 1) // 2
    print(
        f"{1e9 * compiled / arcs:.0f} ns an arc, {plain / compiled:.0f} times the reference's speed"
    )


def mixing(bench: Bench) -> None:
    """Dev F1 at the best of 20 epochs with one shard and with eight, over three seeds."""
    for shards in (1, 8):
        scores = []
        for seed in range(3):
            data = bench.ontogum("train.conll"), "--dev", bench.ontogum("dev.conll")
            options = "--features", "classic", "--epochs", 20, "--shards", shards, "--seed", seed
            run = coref(
                "train",
                *data,
                *options,
                *bench.uncalibrated(),
                "--out",
                bench.folder / "m",
                "--overwrite",
            )
            scores.append(float(re.findall(r"F1 ([\d.]+)", run.out)[0]))
        print(f"{shards} shards: mean {mean(scores):.2f} of {scores}")


def approaches(bench: Bench) -> None:
    """Every variant with the classic features: five epochs on OntoGUM train, scored on dev."""
    data = bench.ontogum("train.conllu"), bench.ontogum("dev.conllu")
    print(coref("survey", *data, "--features", "classic", "--out", bench.folder / "survey").out)
