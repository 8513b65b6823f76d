"""A tiny encoder, models and a checkpoint. Their weights repeat, so that the archives are small."""

import shutil

import numpy as np
import pytest

from coref_lib.encoder.inference import Ranker
from coref_lib.encoder.model_file import TrainedNetwork
from coref_schemas.model_settings import FineTuning
from tests.corpora import FIXTURES, SAMPLE, read


@pytest.fixture(autouse=True)
def _unpacked(train_extra, tmp_path, monkeypatch):
    shutil.unpack_archive(FIXTURES / "encoder-1.zip", tmp_path)
    monkeypatch.chdir(tmp_path)


def assert_the_best_scores_are(ranking, path):
    """The first span has no antecedent, and so no score."""
    assert ranking.scores.max(1)[1:] == pytest.approx(np.load(path)[1:], abs=1e-2)


def test_a_model_of_version_2_gives_its_scores_and_types(tmp_path):
    shutil.unpack_archive(FIXTURES / "encoder-2.zip", tmp_path / "2")
    trained = TrainedNetwork.from_bytes((tmp_path / "2/model").read_bytes(), "model")
    ranker = Ranker(trained, tmp_path / "encoder", in_integers=False)
    (ranking,) = ranker.rank([read(SAMPLE / "dev.conll")[0].document])
    assert_the_best_scores_are(ranking, "2/scores.npy")
    assert ranking.types == pytest.approx(np.load("2/types.npy"), abs=1e-3)


def test_a_model_of_version_1_scores_as_it_did(coref, tmp_path):
    trained = TrainedNetwork.from_bytes((tmp_path / "model").read_bytes(), "model")
    ranker = Ranker(trained, tmp_path / "encoder", in_integers=False)
    (ranking,) = ranker.rank([read(SAMPLE / "dev.conll")[0].document])
    assert_the_best_scores_are(ranking, "scores.npy")
    predict = "predict", SAMPLE / "paragraph.txt", "--show"
    assert coref(*predict, "--model", "model", "--encoder", "encoder").status == 0


def test_training_goes_on_from_a_checkpoint(coref):
    train = "train", SAMPLE / "train.conll", "--encoder", "encoder", "--epochs", 2
    result = coref(*train, "--out", "m", "--resume")
    assert result.status == 0 and "Resuming after epoch 1" in result.err, result.err


def test_later_settings_leave_the_hash_of_a_result_folders_model_as_it_was():
    assert FineTuning().model_dump() == {
        "learning_rate": 5e-4,
        "rank": 16,
        "layers": 9,
        "further": (),
        "sparse_model": None,
        "sparse_share": 0.15,
    }
