"""Going on from a model, from the command line and from Python."""

import json

import numpy as np
import pytest

from coref_lib.models.kinds import FAST
from coref_lib.models.sparse import SparseModel
from coref_pipelines.training import InputError, TrainedModel, train
from tests.corpora import SAMPLE

TRAIN, DEV = SAMPLE / "train.conll", SAMPLE / "dev.conll"


def opened(path):
    return SparseModel.from_bytes(path.read_bytes(), "")


@pytest.fixture(scope="module")
def adapted():
    return train(TRAIN, dev=DEV, from_model="fast", epochs=1)


def test_training_keeps_what_the_model_knew_and_adds_to_it(adapted, tmp_path):
    adapted.save(tmp_path / "model")
    before, after = opened(FAST), opened(tmp_path / "model")
    known = before.weights != 0
    assert 0.8 < np.mean(after.weights[known] == before.weights[known]) < 1
    assert after.settings == before.settings.model_copy(update={"epochs": 1, "shards": 1})
    assert after.training.started_from.fingerprint == before.fingerprint
    assert after.known_syntax == before.known_syntax


def test_python_and_the_command_line_give_one_model_and_one_score(adapted, coref, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out.conll"
    coref("train", TRAIN, "--dev", DEV, "--from", "fast", "--epochs", 1, "--out", model)
    adapted.save(tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == model.read_bytes()
    coref("predict", DEV, "--model", model, "--out", out)
    scored, result = coref("score", DEV, out, "--json"), TrainedModel.load(model).evaluate(DEV)
    assert result.conll_f1 == json.loads(scored.out)["conll_f1"] > 0.5
    assert len(result.documents()) == 4


@pytest.mark.filterwarnings("ignore:.*confidence")
def test_a_trained_model_resolves_text(adapted):
    resolved = adapted.resolver().resolve("Marie Curie moved to Paris. She studied physics.")
    assert resolved.tagged_text.startswith("[Marie Curie]#1 moved to Paris. [She]#1")


def test_training_goes_on_from_a_model_in_memory(adapted, tmp_path):
    train(DEV, from_model=adapted, epochs=1, calibration_folds=0).save(tmp_path / "second")
    adapted.save(tmp_path / "first")
    started_from = opened(tmp_path / "second").training.started_from
    assert started_from.fingerprint == opened(tmp_path / "first").fingerprint


def test_saving_replaces_no_file_unasked(adapted, tmp_path):
    (path := tmp_path / "model").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        adapted.save(path)
    adapted.save(path, overwrite=True)
    assert TrainedModel.load(path).language == "en"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"from_model": "fast", "features": "classic"}, "has features: lean"),
        ({"from_model": "fast", "hash_bits": 12}, "has hash_bits: 21"),
        ({"from_model": "fast", "encoder": "any"}, "has no encoder"),
        ({"from_model": "nowhere"}, "no such model file"),
        ({"from_model": "fast", "language": "es"}, "is for English; train --from multilingual"),
        ({"dev": [{"text": "Hi"}]}, "expected the path"),
        ({"epoch": 3}, "epochs"),
        ({"pair_features": ["os:getcwd"]}, "plugin"),
        ({"language": "Czech"}, "ISO 639"),
    ],
)
def test_settings_that_cannot_hold_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        train(TRAIN, **settings)


def test_beam_goes_on_to_the_same_model(adapted, coref, tmp_path):
    options = "--from", "fast", "--epochs", 1, "--runner", "DirectRunner"
    coref("train", TRAIN, "--dev", DEV, *options, "--out", tmp_path / "model")
    adapted.save(tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == (tmp_path / "model").read_bytes()


def test_the_model_to_start_from_is_never_overwritten(coref, model):
    result = coref("train", TRAIN, "--from", model, "--out", model, "--overwrite")
    assert result.status == 2 and "input" in result.err
