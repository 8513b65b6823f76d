"""`coref prepare`: documents, mentions and features as Parquet."""

from collections.abc import Sequence
from functools import partial

from coref_lib.learning.model import feature_settings
from pipelines.inputs import columns_of, find_inputs
from pipelines.outputs import publish_folder
from pipelines.progress import progress_bar
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.mentions import ExtractMentions, write_records
from pipelines.transforms.parsing import AddSyntax
from pipelines.transforms.stages import Write
from schemas.settings import Settings


def prepare(
    runner: Runner, paths: Sequence[str], out: str, settings: Settings, overwrite: bool = False
) -> Tally:
    inputs, model_settings = find_inputs(paths, columns_of(settings)), settings.of_model()
    with publish_folder(out, "prepared", overwrite) as staged:
        with progress_bar("Preparing", inputs.size, "B", runner.is_local) as progress:
            tally: Tally = runner.compute(
                lambda pipeline: (
                    pipeline
                    | ReadDocuments(inputs, progress)
                    | AddSyntax(settings.parser)
                    | ExtractMentions(model_settings, reuse=False)
                    | Write(partial(write_records, folder=staged.path, settings=model_settings))
                ),
                mode_for(inputs.work),
            )
        tally.check(inputs, settings.max_rejected)
        staged.manifest |= tally.summary() | {"settings": feature_settings(model_settings)}
    return tally
