"""`coref prepare`: documents, mentions and features as Parquet."""

from collections.abc import Sequence

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.documents.tally import Tally
from coref_lib.features.feature_sets import feature_settings
from coref_lib.features.preparation import Prepared
from coref_lib.syntax.parser import add_syntax
from coref_schemas.settings import Settings

from ..io.inputs.finding import columns_of
from ..io.inputs.parser_files import parser_named
from ..io.inputs.splits import Inputs, Split
from ..io.outputs.folders import account_for
from ..io.outputs.prepared import stored_or_extracted, write_records
from ..io.outputs.publishing import publish_folder
from ..io.work.ledger import Ledger
from ..io.work.progress import announce_compiling
from ..runners.in_process import without_beam
from ..runners.runner import Runner, mode_for


def prepare(
    runner: Runner, paths: Sequence[str], out: str, settings: Settings, overwrite: bool = False
) -> Tally:
    inputs = runner.find_inputs(paths, columns_of(settings)).read_by_kernels()
    out, ledger = runner.reachable(out), runner.ledger("Preparing", inputs.size)
    with publish_folder(out, "prepared", overwrite, runner.shared_folder, [ledger]) as staged:
        announce_compiling()
        tally = ledger.close(_prepare(runner, inputs, staged.path, settings, ledger), inputs)
        account_for(staged.manifest, tally)
        staged.manifest.settings = dict(feature_settings(settings))
    return tally


def _prepare(
    runner: Runner, inputs: Inputs, folder: str, settings: Settings, ledger: Ledger
) -> Tally:
    parser, of_model = settings.parser, settings.of_model()

    def stages(batch: Batch[Record]) -> Batch[Prepared]:
        parsed = add_syntax(batch, parser_named(parser))
        return write_records(
            stored_or_extracted(parsed, of_model, list_mentions=True), folder, of_model
        )

    if not runner.needs_beam(inputs.work):
        return without_beam(inputs, ledger, stages)
    from ..transforms.add_syntax import AddSyntax
    from ..transforms.dead_letters import WriteErrors
    from ..transforms.extract_mentions import ExtractMentions
    from ..transforms.read import ReadDocuments
    from ..transforms.store import StoreRecords
    from ..transforms.sums import SendToDriver, SumTallies

    splits, errors = runner.place_for(list[Split], inputs.splits), WriteErrors(ledger)
    tally = runner.place_for(Tally)
    with runner.pipeline(ledger, mode_for(inputs.work)) as pipeline:
        (
            pipeline
            | ReadDocuments(splits, ledger.progress, errors)
            | AddSyntax(parser, errors)
            | ExtractMentions(of_model, errors, list_mentions=True)
            | StoreRecords(folder, of_model, errors)
            | SumTallies(ledger)
            | SendToDriver(tally)
        )
    return tally.read()
