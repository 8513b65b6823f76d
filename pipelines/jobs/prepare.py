"""`coref prepare`: documents, mentions and features as Parquet."""

from collections.abc import Sequence
from functools import partial

from coref_lib.learning.model import feature_settings
from pipelines.inputs import columns_of
from pipelines.outputs import publish_folder
from pipelines.progress import announce_compiling
from pipelines.runners.runner import Runner
from pipelines.steps.documents import process
from pipelines.steps.mentions import preparing, write_records
from pipelines.tally import REJECTED, Tally
from schemas.settings import Settings


def prepare(
    runner: Runner, paths: Sequence[str], out: str, settings: Settings, overwrite: bool = False
) -> Tally:
    inputs, model_settings = runner.find_inputs(paths, columns_of(settings)), settings.of_model()
    with publish_folder(runner.reachable(out), "prepared", overwrite) as staged:
        write = partial(write_records, folder=staged.path, settings=model_settings)
        steps = preparing(model_settings, settings.parser, for_records=True)
        announce_compiling()
        tally = process(runner, "Preparing", inputs, steps, write)
        tally.check(inputs, settings.max_rejected)
        tally.write_rejected(staged / REJECTED)
        staged.manifest |= tally.summary() | {"settings": feature_settings(model_settings)}
    return tally
