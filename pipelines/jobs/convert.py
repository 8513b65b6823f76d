"""`coref convert`: the same documents and chains in another format."""

from collections.abc import Sequence

from coref_lib.errors import InputError
from pipelines import outputs, storage
from pipelines.runners.runner import Runner
from pipelines.steps.documents import process
from pipelines.tally import Tally
from pipelines.unfinished import unfinished_work
from pipelines.writing import ShardWriter, check_output, format_of, publish_documents
from schemas.settings import Settings


def convert(
    runner: Runner,
    paths: Sequence[str],
    out: str,
    settings: Settings,
    format: str | None = None,
    overwrite: bool = False,
) -> Tally:
    inputs, out = runner.find_inputs(paths), runner.reachable(out)
    if format and format_of(out) not in (format, None):
        raise InputError(f"--format {format} disagrees with this file's ending", out)
    check_output(out, overwrite)
    with unfinished_work(outputs.aside(out), {}, False, "nothing") as work:
        staged = outputs.StagedFolder(storage.join(work, "output"), "documents")
        writer = ShardWriter(staged.path, format or format_of(out), new_chains=False)
        tally = process(runner, "Converting", inputs, {}, writer)
        tally.check(inputs, settings.max_rejected)
        publish_documents(staged, out, tally)
    return tally
