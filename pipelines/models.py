"""Loading a model file, on the driver or once on each worker."""

from functools import lru_cache

from coref_lib.errors import InputError
from coref_lib.learning.model import Model
from pipelines import storage


def load_model(path: str) -> Model:
    if not storage.is_file(path):
        raise InputError("no such model file", path)
    return Model.from_bytes(storage.read(path), path)


@lru_cache(maxsize=4)
def model_of_job(path: str, job: str) -> Model:
    """`job` tells apart the jobs of one process, between which the file may have changed."""
    return load_model(path)
