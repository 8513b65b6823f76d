import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from coref_lib.encoder.hub import WEIGHTS, require_extra
from coref_lib.models.kinds import ModelFile
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.kernel_cache import may_go_without
from coref_lib.syntax.parser import find_parser
from coref_pipelines.cli.main import execute
from tests.corpora import ROOT, SAMPLE, unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A test that forgets its own server's address must not reach for Amazon's.
os.environ.update(AWS_ENDPOINT_URL="http://127.0.0.1:9", AWS_EC2_METADATA_DISABLED="true")
os.environ["OMP_NUM_THREADS"] = "1"  # two tests that train at once would spin on each other's cores
# The graphs of our tiny models do not belong in the user's cache.
os.environ["HF_ASSETS_CACHE"] = str(ROOT / ".pytest_cache/graphs")
may_go_without(10_000)  # so that no test's kernels depend on which tests ran before it


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("COREF_CORPORA")
    if not folder or not Path(folder).is_dir():
        unavailable("COREF_CORPORA does not name the folder of real corpora")
    return Path(folder).resolve()


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def coref(capfd):
    """Runs a command line in this process."""

    def run(*arguments):
        capfd.readouterr()
        status = execute([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.coref"
    assert execute(["train", str(SAMPLE / "train.conll"), "--out", str(path), "--epochs", "3"]) == 0
    return path


@pytest.fixture(scope="session")
def spacy():
    try:
        find_parser("spacy").load()
    except InputError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def train_extra():
    try:
        require_extra()
    except InputError as error:
        unavailable(str(error))


def _require_encoder_of(model):
    """Only CI downloads one."""
    from huggingface_hub import try_to_load_from_cache

    encoder = ModelFile(model).load().trained.description.encoder
    is_here = try_to_load_from_cache(encoder.name, WEIGHTS, revision=encoder.revision)
    if not (is_here or os.environ.get("CI")):
        pytest.skip(f"{encoder.name} is not downloaded; use --model {model} once")


@pytest.fixture(scope="session")
def accurate():
    _require_encoder_of("accurate")


@pytest.fixture(scope="session")
def multilingual():
    _require_encoder_of("multilingual")


def pytest_collection_modifyitems(config, items):
    if not (os.environ.get("CI") or "slow" in config.getoption("-m")):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip("it is slow; run it with -m slow"))
