import json
import re
import sys

import numpy as np
import pytest
import yaml

from coref_lib.features.arcs import update_arc
from coref_lib.features.pair_tables import PairTable
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime import plugins
from coref_pipelines.jobs import trials
from coref_schemas.model_settings import ModelSettings
from tests.corpora import ROOT, SAMPLE, read
from tests.manual.following import blocks_of
from tests.oracle import both_ways, empty_learner, kernel_scores

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


def conll_f1(coref, response):
    return json.loads(coref("score", DEV, response, "--json").out)["conll_f1"]


def test_the_documented_plugins_train_and_resolve_on_workers(coref, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks_of(ROOT / "docs/reference/plug-ins.md"):
        if block.file:
            (tmp_path / block.file).write_text(block.text)
    train = "train", TRAIN, "--config", "mine.yaml", "--out", "m", "--epochs", 1, "--shards", 2
    predict = "predict", DEV, "--model", "m", "--out", "p.conll"
    allowed = (
        "--plugin=my_parts",
        "--plugin=my_approach",
        "--workers=2",
        "--direct_running_mode=multi_processing",
    )
    for command in (train, predict):
        for name in ("my_parts", "my_approach"):
            sys.modules.pop(name, None)
        refused = coref(*command)
        assert refused.status == 2 and "--plugin my_approach" in refused.err
        assert not {"my_parts", "my_approach"} & {*sys.modules}
        done = coref(*command, *allowed)
        assert done.status == 0, done.err
    assert (
        len(SparseModel.from_bytes((tmp_path / "m").read_bytes(), "").settings.plugin_names()) == 6
    )
    assert conll_f1(coref, "p.conll") > 0.5
    assert coref("analyze", DEV, "p.conll", "--model", "m", "--out", "r", *allowed[:2]).status == 0


@pytest.mark.parametrize(
    ("table", "gain"), [(np.full((2, 2), 0.5), 0.25), (np.ones((2, 2), int), 1)]
)
def test_a_plugged_pair_feature_adds_its_weight_times_its_value(monkeypatch, table, gain):
    monkeypatch.setattr(
        plugins, "load", lambda name: lambda d, mentions: PairTable([1] * len(mentions), table)
    )
    scores = []
    for pair_features in ((), ("mine:feature",)):
        (example, _), learner = (
            both_ways(0, ModelSettings(features="classic", pair_features=pair_features)),
            empty_learner(),
        )
        update_arc(example.features, learner, 1, 0, 1.0)
        scores.append(kernel_scores(example, learner.weights)[1])
    assert scores[1] - scores[0] == 4 * gain  # the feature and its three conjunctions


@pytest.mark.parametrize("suffix", ["conll", "conllu", "jsonl"])
def test_gold_mentions_are_used_only_on_request_and_always_labelled(coref, model, tmp_path, suffix):
    out, gold_model = tmp_path / f"p.{suffix}", tmp_path / "m"
    trained = coref("train", TRAIN, "--gold-mentions", "--epochs", 1, "--out", gold_model)
    assert "with gold mentions" in trained.out
    assert coref("predict", DEV, "--model", gold_model, "--out", out).status == 2
    assert (
        "with gold mentions"
        in coref("predict", DEV, "--model", gold_model, "--out", out, "--gold-mentions").out
    )
    scored = json.loads(coref("score", DEV, out, "--json").out)
    assert scored["metrics"]["mentions"]["precision"] == 1
    assert scored["signature"].startswith("mentions:gold|")
    coref("analyze", DEV, out, "--out", tmp_path / "report")
    assert "was given the gold mentions" in (tmp_path / "report/index.html").read_text()
    if suffix == "conll":
        coref("predict", out, "--model", model, "--out", tmp_path / "again.conll")
        assert not any(
            record.coreference.gold_mentions for record in read(tmp_path / "again.conll")
        )


def test_tune_picks_the_best_mean_and_resumes(coref, tmp_path, monkeypatch):
    config = yaml.safe_load((ROOT / "configs/tune.yaml").read_text())
    config |= {"train": str(TRAIN), "dev": str(DEV), "epochs": 2, "hash_bits": 16}
    config["tune"]["grid"] = {"cost.false_new": [0, 200]}
    (tmp_path / "tune.yaml").write_text(yaml.safe_dump(config))
    out = tmp_path / "out"
    command = "tune", tmp_path / "tune.yaml", "--out", out
    first = coref(*command)
    best, other = json.loads((out / "results.json").read_text())
    assert len(best["dev_conll_f1"]) == 2 and sum(best["dev_conll_f1"]) >= sum(
        other["dev_conll_f1"]
    )
    assert (
        SparseModel.from_bytes((out / "model.coref").read_bytes(), "").training.counts["documents"]
        == 16
    )
    coref("train", TRAIN, "--config", out / "best.yaml", "--out", tmp_path / "m")
    coref("predict", DEV, "--model", tmp_path / "m", "--out", tmp_path / "p.conll")
    assert conll_f1(coref, tmp_path / "p.conll") == best["dev_conll_f1"][0]

    min((out / "trials").iterdir()).unlink()
    runs, fit = [], trials.fit
    monkeypatch.setattr(trials, "fit", lambda *args: runs.append(1) or fit(*args))
    assert coref(*command).out == first.out and len(runs) == 1

    (tmp_path / "tune.yaml").write_text(yaml.safe_dump(config | {"train": str(DEV)}))
    assert "for other data" in coref(*command).err
    config["tune"]["grid"] = {"cost.false_neww": [1]}
    (tmp_path / "tune.yaml").write_text(yaml.safe_dump(config))
    assert "did you mean 'false_new'" in coref(*command).err


@pytest.mark.parametrize(("config", "features"), [("", "classic"), ("features: lean", "lean")])
def test_survey_has_the_classic_features_unless_a_config_names_others(
    coref, tmp_path, config, features
):
    (tmp_path / "own.yaml").write_text(config)
    options = "--only", "tree", "--epochs", 1, "--config", tmp_path / "own.yaml"
    assert coref("survey", DEV, DEV, *options, "--out", tmp_path / "out").status == 0
    stored = "".join(path.read_text() for path in (tmp_path / "out").rglob("*.json"))
    assert set(re.findall(r'"features": ?"(\w+)"', stored)) == {features}


def test_survey_marks_a_significant_difference(coref, tmp_path):
    only = "--only", "ranking-no-cost", "--only", "graph-per-document"
    result = coref("survey", DEV, TRAIN, "--epochs", 1, "--out", tmp_path, *only)
    _, first, second = result.out.splitlines()[:3]
    assert "61.83" in first and not {"*", "†"} & set(first)
    assert second.startswith("graph-per-document") and "*†" in second
