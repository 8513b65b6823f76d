"""`coref convert`: the same documents and chains in another format."""

from collections.abc import Sequence
from dataclasses import replace

from coref_lib.documents.batches import Step, Tally
from coref_lib.entities.resolution import describe
from coref_lib.formats.output.rendering import Style
from coref_lib.runtime.errors import InputError
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import Options

from ..flows import over_documents
from ..io.files import storage
from ..io.inputs.finding import Inputs
from ..io.outputs.destinations import STANDARD_OUTPUT, Destinations
from ..io.outputs.extras import print_shards
from ..io.outputs.folders import StagedFolder, aside
from ..io.outputs.publishing import Publication
from ..io.outputs.shards import ShardWriter, format_of, stage_documents
from ..io.work.ledger import Ledger
from ..io.work.unfinished import unfinished_work
from ..runners.runner import Runner


def convert(
    runner: Runner,
    paths: Sequence[str],
    out: str,
    format: str | None = None,
    overwrite: bool = False,
) -> Tally:
    if format == "brat":
        return _convert_to_brat(runner, paths, out, overwrite)
    if is_printed := out == STANDARD_OUTPUT:
        out = f"{runner.scratch('converted')}.{format or 'jsonl'}"
    inputs, out = runner.find_inputs(paths), runner.reachable(out)
    if format and format_of(out) not in (format, None):
        raise InputError(f"--format {format} disagrees with this file's extension", out)
    with (
        Publication({out: not format_of(out)}, overwrite) as publication,
        unfinished_work(aside(out), shared_like=runner.shared_folder) as work,
    ):
        staged = StagedFolder(storage.join(work, "output"), "documents")
        style = Style(format or format_of(out), new_chains=False)
        writer = ShardWriter(staged.path, style, will_be_joined=bool(format_of(out)))
        ledger = replace(runner.ledger("Converting", inputs.size), will_be_listed=not is_printed)
        tally = _convert(runner, inputs, writer, ledger)
        with publication.staging([ledger]):
            stage_documents(staged, out, tally, publication)
    if is_printed:
        print_shards([out])
    return tally


def _convert_to_brat(runner: Runner, paths: Sequence[str], out: str, overwrite: bool) -> Tally:
    if out == STANDARD_OUTPUT or format_of(out):
        raise InputError("brat has two files for each document, so --out must be a folder")
    inputs, wanted = runner.find_inputs(paths), Destinations(None, brat=runner.reachable(out))
    with wanted.checked(replace_pronouns=False, overwrite=overwrite) as publication:
        style = Style("brat", new_chains=False, writes_documents=False)
        writer = wanted.writer(runner.scratch("brat"), style, wanted.extras(Options()))
        ledger = runner.ledger("Converting", inputs.size)
        tally = _convert(runner, inputs, writer, ledger)
        wanted.deliver(writer, ModelSettings(), tally, ledger, publication)
    return tally


def _convert(runner: Runner, inputs: Inputs, writer: ShardWriter, ledger: Ledger) -> Tally:
    steps = [Step("Describe", describe, Options()), Step("WriteDocuments", writer.write)]
    return ledger.close(runner.run(over_documents(inputs, steps, ledger)), inputs)
