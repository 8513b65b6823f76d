"""`coref convert`: the same documents and chains in another format."""

from collections.abc import Sequence

from coref_lib.errors import InputError
from pipelines.inputs import find_inputs
from pipelines.progress import progress_bar
from pipelines.runners.runner import Runner, mode_for
from pipelines.tally import Tally
from pipelines.transforms.documents import ReadDocuments
from pipelines.transforms.stages import Write
from pipelines.writing import ShardWriter, format_of, publish_documents
from schemas.settings import Settings


def convert(
    runner: Runner,
    paths: Sequence[str],
    out: str,
    settings: Settings,
    format: str | None = None,
    overwrite: bool = False,
) -> Tally:
    inputs = find_inputs(paths)
    if format and format_of(out) not in (format, None):
        raise InputError(f"--format {format} disagrees with this file's ending", out)
    with publish_documents(runner, out, "documents", overwrite) as (folder, manifest):
        writer = ShardWriter(folder, format or format_of(out), new_chains=False)
        with progress_bar("Converting", inputs.size, "B", runner.is_local) as progress:
            tally: Tally = runner.compute(
                lambda pipeline: pipeline | ReadDocuments(inputs, progress) | Write(writer),
                mode_for(inputs.size),
            )
        tally.check(inputs, settings.max_rejected)
        manifest |= tally.summary()
    return tally
