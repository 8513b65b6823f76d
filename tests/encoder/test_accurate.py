"""The bundled model with its real encoder, which comes from the hub."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub.constants import HF_HOME

from coref_lib import Resolver
from coref_lib.models.kinds import ModelFile
from coref_lib.runtime.kernel_cache import cache_folder
from tests.corpora import SAMPLE, read
from tests.encoder.oracle import assert_as_in_pytorch

pytestmark = pytest.mark.slow


def test_it_links_words_that_differ(accurate):
    text = "Marie Curie bought a bicycle in Paris. The physicist rode it around the city all day."
    entities = Resolver.load("accurate").resolve(text).entities
    found = [[mention.text for mention in entity.mentions] for entity in entities]
    assert found == [["Marie Curie", "The physicist"], ["a bicycle", "it"], ["Paris", "the city"]]


def test_its_first_use_needs_no_pytorch_and_reports_to_nobody(accurate, tmp_path):
    """ONNX Runtime's telemetry would leave a device's id under the home folder."""
    code = f"""import sys; sys.modules.update(torch=None, transformers=None, peft=None)
from coref_pipelines.cli.main import execute
sys.exit(execute(["predict", {str(SAMPLE / "paragraph.txt")!r}, "--model=accurate", "--show"]))"""
    places = {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "HF_ASSETS_CACHE": tmp_path / "graphs"}
    places |= {"HF_HOME": HF_HOME, "NUMBA_CACHE_DIR": cache_folder().parent}
    variables = {k: str(v) for k, v in (os.environ | places).items() if not k.startswith("ORT_")}
    shown = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert "[She]#1 runs [it]#2" in shown
    assert [each.name for each in tmp_path.iterdir()] == ["graphs"]


def test_the_shipped_graphs_give_what_pytorch_does(accurate, train_extra):
    assert_as_in_pytorch(ModelFile("accurate").load().trained, None)


def test_scores_barely_depend_on_the_batch(accurate):
    (model := ModelFile("accurate").load()).load()
    rank, documents = model.ranker.rank, [r.document for r in read(SAMPLE / "dev.conll")]

    def links(ranking):
        best = zip(map(tuple, ranking.bounds), ranking.scores.max(1), strict=True)
        return {span: 1 / (1 + np.exp(-score)) for span, score in best if score > -9}

    for document, together in zip(documents, map(links, rank(documents)), strict=True):
        alone = links(*rank([document]))
        likely = [span for span, probability in (alone | together).items() if probability > 0.05]
        assert np.mean([abs(alone.get(s, 0) - together.get(s, 0)) for s in likely]) < 0.01


def test_it_is_well_ahead_of_fast_on_real_text(coref, accurate, corpora, tmp_path):
    key, f1 = tmp_path / "key.jsonl", {}
    key.write_text("".join(r.source.text for r in read(corpora / "ontogum/dev-text.jsonl")[::3]))
    for model in "fast", "accurate":
        assert coref("predict", key, "--model", model, "--out", tmp_path / model).status == 0
        f1[model] = json.loads(coref("score", key, tmp_path / model, "--json").out)["conll_f1"]
    assert f1["accurate"] > f1["fast"] + 0.04
    analyze = "analyze", key, tmp_path / "accurate", "--model", "accurate", "--pages", 2
    assert coref(*analyze, "--out", tmp_path / "r").status == 0
    pages = json.loads((tmp_path / "r/summary.json").read_text())["pages"]
    explained = ["The model chose" in (tmp_path / "r" / p["path"]).read_text() for p in pages]
    assert explained == [True, True]
