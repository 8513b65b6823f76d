"""The bundled model with its real encoder, which comes from the hub."""

import json

import numpy as np
import pytest

from coref_lib import Resolver
from coref_lib.models.kinds import ModelFile
from tests.corpora import SAMPLE, read

pytestmark = pytest.mark.slow


def test_it_links_words_that_differ(accurate_extra):
    text = "Marie Curie bought a bicycle in Paris. The physicist rode it around the city all day."
    entities = Resolver.load("accurate").resolve(text).entities
    found = [[mention.text for mention in entity.mentions] for entity in entities]
    assert found == [["Marie Curie", "The physicist"], ["a bicycle", "it"], ["Paris", "the city"]]


def test_scores_barely_depend_on_the_batch(accurate_extra):
    from coref_lib.encoder.inference import rank

    (model := ModelFile("accurate").load()).load()
    network, documents = model.network, [r.document for r in read(SAMPLE / "dev.conll")]

    def links(ranking):
        best = zip(map(tuple, ranking.bounds), ranking.scores.max(1), strict=True)
        return {span: 1 / (1 + np.exp(-score)) for span, score in best if score > -9}

    for document, together in zip(documents, map(links, rank(network, documents)), strict=True):
        alone = links(*rank(network, [document]))
        likely = [span for span, probability in (alone | together).items() if probability > 0.05]
        assert np.mean([abs(alone.get(s, 0) - together.get(s, 0)) for s in likely]) < 0.01


def test_it_is_well_ahead_of_fast_on_real_text(coref, accurate_extra, corpora, tmp_path):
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
