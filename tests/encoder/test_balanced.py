"""The small network that is bundled whole."""

import json
import os
import subprocess
import sys

import pytest

from coref_lib import Resolver
from coref_lib.models.kinds import BALANCED, ModelFile
from tests.corpora import SAMPLE
from tests.encoder.links import failing
from tests.encoder.oracle import assert_as_in_pytorch
from tests.entities.judging import rows_of

MODEL = "--model", "balanced"


def test_its_file_is_small_and_names_its_teacher():
    assert BALANCED.stat().st_size < 30e6
    assert (
        ModelFile("balanced").load().training.teacher.fingerprint
        == ModelFile("accurate").load().fingerprint
    )


def test_its_first_use_needs_no_network_and_no_pytorch(tmp_path):
    code = f"""import sys; sys.modules.update(torch=None, transformers=None, peft=None)
from coref_pipelines.cli.main import execute
sys.exit(execute(["predict", {str(SAMPLE / "paragraph.txt")!r}, *{MODEL}, "--show"]))"""
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_ASSETS_CACHE": str(tmp_path)}
    shown = subprocess.check_output([sys.executable, "-c", code], env=os.environ | offline)
    assert b"[She]#1 runs [it]#2" in shown
    later = code.replace("torch=None", "torch=None, onnx=None")  # whose import is slow
    assert subprocess.check_output([sys.executable, "-c", later], env=os.environ | offline) == shown


def test_the_shipped_graphs_give_what_pytorch_does(train_extra):
    assert_as_in_pytorch(ModelFile("balanced").load().trained, None)


def test_it_finds_the_rare_kinds_of_link(corpora):
    cases = rows_of(corpora.parent / "cases/links.jsonl")
    assert len(failing(cases, Resolver.load("balanced"))) <= 1 < len(cases)


def test_a_row_does_not_depend_on_its_neighbours():
    words = (SAMPLE / "paragraph.txt").read_text(encoding="utf-8").split()
    resolver, rows = Resolver.load("balanced"), [" ".join(words[:n]) for n in range(8, len(words))]
    together = [result.entities for result in resolver.resolve_many(rows)]
    assert any(together) and together == [resolver.resolve(row).entities for row in rows]


def test_any_number_of_workers_gives_the_same_chains(coref, tmp_path):
    predict = "predict", SAMPLE / "train.conll", SAMPLE / "dev.conll", *MODEL, "--out"
    on_beam = "--workers", 2, "--direct_running_mode", "multi_processing"
    assert coref(*predict, tmp_path / "one.conll").status == 0
    assert coref(*predict, tmp_path / "two.conll", *on_beam).status == 0
    assert (tmp_path / "one.conll").read_bytes() == (tmp_path / "two.conll").read_bytes()


@pytest.mark.parametrize(("view", "lead"), [("dev-text.jsonl", 0.03), ("dev.conllu", 0)])
def test_it_is_ahead_of_fast_on_real_text(coref, corpora, tmp_path, view, lead):
    key, f1 = corpora / "ontogum" / view, {}
    for model in "fast", "balanced":
        out = tmp_path / f"{model}{key.suffix}"
        assert coref("predict", key, "--model", model, "--out", out).status == 0
        f1[model] = json.loads(coref("score", key, out, "--json").out)["conll_f1"]
    assert f1["balanced"] > f1["fast"] + lead
