"""Graphs in ONNX Runtime: their results, their integers and their cache."""

import shutil

import numpy as np
import onnx
import pytest

from coref_lib.encoder import graph_cache, graphs, hub
from coref_lib.encoder.inference import Ranker
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.encoder.quantisation import centre_and_spread, quantise, rounded
from coref_lib.encoder.sessions import open_session
from coref_lib.models.kinds import BALANCED
from coref_lib.runtime.errors import InputError
from tests.corpora import SAMPLE, read
from tests.encoder.oracle import assert_as_in_pytorch

LINEAR = """<ir_version: 10, opset_import: ["": 23]>
linear (float[a, b, 64] x, float[32, 64] w, float[32] bias) => (float[a, b, 32] y) {
    t = Transpose(w)
    %s
}"""


@pytest.fixture
def trained(tiny_model):
    return TrainedNetwork.from_bytes(tiny_model.read_bytes(), "")


@pytest.fixture
def scores(trained, tiny_encoder, tmp_path, monkeypatch):
    """With an empty cache."""
    monkeypatch.setattr(graph_cache, "HF_ASSETS_CACHE", tmp_path / "cache")
    document = read(SAMPLE / "dev.conll")[0].document
    return lambda: Ranker(trained, tiny_encoder).rank([document])[0].scores.tolist()


def test_the_graphs_give_what_pytorch_does(trained, tiny_encoder):
    assert_as_in_pytorch(trained, tiny_encoder)


@pytest.mark.slow
def test_rotary_positions_and_sliding_windows_export(tiny_encoder, tmp_path):
    from transformers import ModernBertConfig, ModernBertModel

    from coref_lib.encoder.pytorch.export import encoder_with_weights

    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = ModernBertConfig(vocab_size=500, num_hidden_layers=2, pad_token_id=1, **sizes)
    ModernBertModel(config).save_pretrained(shutil.copytree(tiny_encoder, tmp_path / "modern"))
    graph, weights = encoder_with_weights(tmp_path / "modern", 1)
    session, ids = (
        open_session(graphs.with_weights(graph, weights).SerializeToString(), "cpu"),
        np.full((4, 200), 7),
    )
    assert session.run(None, {"input 0": ids, "input 1": ids > 0})[0].shape == (4, 200, 32)


def test_a_wrong_export_is_refused_before_training(coref, tiny_encoder, tmp_path, monkeypatch):
    from coref_lib.encoder.pytorch import export

    graph, _ = export.encoder_with_weights(tiny_encoder, None)
    next(node for node in graph.graph.node if node.op_type == "Softmax").op_type = "LogSoftmax"
    monkeypatch.setattr(export, "export", lambda *_: graph)
    monkeypatch.setattr(export, "_BY_CONFIG", {})
    result = coref(
        "train", SAMPLE / "train.conll", "--encoder", tiny_encoder, "--out", tmp_path / "m"
    )
    assert result.status == 2 and "other results than PyTorch" in result.err
    assert "epoch" not in result.err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("has_bias", [True, False])
def test_integers_give_nearly_the_products_of_floats_despite_a_large_dimension(has_bias):
    random = np.random.default_rng(0)
    w, bias, x = (random.standard_normal(s, np.float32) for s in ((32, 64), 32, (2, 40, 64)))
    x[..., 7] += 80
    rest = "p = MatMul(x, t)\ny = Add(p, bias)" if has_bias else "y = MatMul(x, t)"
    model, weights = onnx.parser.parse_model(LINEAR % rest), {"w": w / 14, "bias": bias}
    wanted = x @ weights["w"].T + bias * has_bias
    quantise(model, weights, [x[:1]])
    session = open_session(graphs.with_weights(model, weights).SerializeToString(), "cpu")
    (together,), (alone,) = (session.run(None, {"x": each}) for each in (x, x[1:]))
    assert 1e-4 < np.abs(alone - wanted[1:]).max() < 0.05
    assert np.array_equal(together[1:], alone)


def test_the_heads_of_balanced_give_in_integers_nearly_what_they_do_in_floats():
    trained = TrainedNetwork.from_bytes(BALANCED.read_bytes(), "")
    exact, rounded = (Ranker(trained, None, in_integers=it).network for it in (False, True))
    words = read(SAMPLE / "dev.conll")[0].document.words[:80]
    spans = graphs.try_out(exact, words).spans
    wanted, found = (next(it.arcs(spans, False)).scores[0, 1:].max(1) for it in (exact, rounded))
    assert 1e-4 < np.abs(found - wanted).max() < 0.2


def test_a_large_column_of_weights_does_not_drown_the_others():
    random = np.random.default_rng(0)
    w, x = (random.standard_normal(s, np.float32) for s in ((32, 64), (80, 64)))
    w[:, 9] *= 100
    _, spread = centre_and_spread(x, w)
    integers, steps = rounded(w * spread)
    assert np.abs(integers * steps[:, None] / spread - w)[:, :9].mean() < 0.05


def test_another_encoder_needs_the_extra_once(scores, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"first use.*\[train\]"):
        patch.setattr(hub, "find_spec", lambda name: None)
        scores()
    first = scores()
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    assert scores() == first


@pytest.mark.parametrize(
    "name", ["encode.onnx", "arcs.score.onnx", "weights", "tokenizer.json", "checksum"]
)
def test_a_damaged_cache_is_made_again(scores, tmp_path, name):
    first = scores()
    (file,) = tmp_path.rglob(name)
    file.write_bytes(bytes(len(whole := file.read_bytes())))
    assert scores() == first and file.read_bytes() == whole


def test_the_pretrained_encoder_is_checked_and_needed_only_once(scores, trained, tmp_path):
    trained.description.encoder.name = str(tmp_path)
    with pytest.raises(InputError, match="has no config"):
        Ranker(trained, None)
    first, document = scores(), read(SAMPLE / "dev.conll")[0].document
    assert Ranker(trained, None).rank([document])[0].scores.tolist() == first


def test_a_copied_cache_serves_despite_hidden_files(scores, tmp_path, monkeypatch):
    first = scores()
    (graph,) = tmp_path.rglob("encode.onnx")
    for name in ".DS_Store", "._encode.onnx":
        graph.with_name(name).write_bytes(b"of a Mac")
    monkeypatch.setattr(graphs, "save_graphs", None)
    assert scores() == first


def test_a_cache_that_cannot_be_written_is_done_without(scores, tmp_path):
    (tmp_path / "cache").touch()
    without = scores()
    (tmp_path / "cache").unlink()
    assert scores() == without


def test_other_weights_get_a_graph_of_their_own(scores, trained):
    first = scores()
    name = next(name for name in trained.weights if "lora_B" in name)
    trained.weights[name] = trained.weights[name] * 9 + 1
    assert scores() != first


def test_shipped_graphs_hold_no_weights_and_no_paths():
    files = [file.read_bytes() for file in graphs.EXPORTED.iterdir()]
    assert len(files) == 8 and all(len(each) < 100_000 and b".py" not in each for each in files)
