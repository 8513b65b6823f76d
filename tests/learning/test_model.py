import random

import numpy as np
import pytest

from coref_lib.models import sparse as model_file
from coref_lib.models.sparse import SparseModel
from coref_lib.runtime.errors import InputError


def test_a_model_describes_itself_and_survives_saving(model):
    loaded = SparseModel.from_bytes(model.read_bytes(), "m")
    assert (loaded.settings.approach, loaded.settings.epochs) == ("ranking-latent", 3)
    assert loaded.training.inputs == ["train.conll"]
    assert loaded.training.counts["documents"] == 12
    assert loaded.to_bytes() == model.read_bytes()


def test_damage_anywhere_is_refused_or_harmless(model):
    data, rng, refused = model.read_bytes(), random.Random(0), 0
    whole = SparseModel.from_bytes(data, "m")
    for at in [
        *rng.sample(range(len(data)), 15),
        *rng.sample(range(len(data) - 3000, len(data)), 25),
    ]:
        try:
            loaded = SparseModel.from_bytes(
                data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :], "m"
            )
        except InputError:
            refused += 1
        else:
            assert np.array_equal(loaded.weights, whole.weights)
            assert loaded.settings == whole.settings
    assert refused >= 15


def test_a_model_from_a_later_version_asks_for_an_upgrade(model, monkeypatch):
    loaded = SparseModel.from_bytes(model.read_bytes(), "m")
    with monkeypatch.context() as patched:
        patched.setattr(model_file, "MODEL_VERSION", 99)
        later = loaded.to_bytes()
    with pytest.raises(InputError, match="upgrade"):
        SparseModel.from_bytes(later, "m")
