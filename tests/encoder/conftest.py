import pytest

from coref_pipelines.cli.main import execute
from tests.corpora import SAMPLE
from tests.encoder.tiny import write_tiny_encoder


@pytest.fixture(scope="session")
def tiny_encoder(train_extra, tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder, tmp_path_factory):
    path = tmp_path_factory.mktemp("adapted") / "tiny.model"
    train = "train", SAMPLE / "train.conll", "--encoder", tiny_encoder, "--epochs", 12
    assert execute([*map(str, train), "--out", str(path)]) == 0
    return path
