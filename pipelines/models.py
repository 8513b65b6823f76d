"""Loading a model file, on the driver or once on each worker. None is the bundled one."""

from functools import lru_cache

from coref_lib import plugins
from coref_lib.approaches import approach_for
from coref_lib.errors import InputError
from coref_lib.learning.model import Model
from coref_lib.models import BUNDLED
from pipelines import storage


def _read(path: str | None) -> Model:
    path = str(BUNDLED) if path is None else path
    if not storage.is_file(path):
        raise InputError("no such model file", path)
    return Model.from_bytes(storage.read(path), path)


def load_model(path: str | None) -> Model:
    """For the driver, which refuses a model that names plug-ins that were not allowed."""
    model = _read(path)
    try:
        plugins.require_allowed(model.settings.plugin_names())
        approach_for(model.settings)
    except InputError as error:
        raise InputError(error.cause, path) from None
    return model


@lru_cache(maxsize=4)
def model_of_job(
    path: str | None, job: str, gold_mentions: bool, with_singletons: bool = False
) -> Model:
    """For workers. `job` tells apart a process's jobs, between which the file may have changed."""
    return _read(path).used_with(gold_mentions, with_singletons)
