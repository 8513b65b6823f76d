"""`coref prepare`: documents, and beside them their mentions and features, as Parquet."""

from collections.abc import Sequence

from coref_lib.documents.batches import Batch, Step, Tally
from coref_lib.features.preparation import Prepared
from coref_lib.features.records import feature_settings
from coref_lib.learning.examples import prepared_tables
from coref_lib.steps import feature_steps
from coref_schemas.model_settings import ModelSettings
from coref_schemas.settings import Settings

from ..flows import over_documents
from ..io.files import storage
from ..io.files.tables import write_table
from ..io.inputs.finding import columns_of
from ..io.outputs.folders import account_for
from ..io.outputs.publishing import publish_folder
from ..io.work.progress import announce_compiling
from ..runners.runner import Runner


def prepare(
    runner: Runner, paths: Sequence[str], out: str, settings: Settings, overwrite: bool = False
) -> Tally:
    inputs = runner.find_inputs(paths, columns_of(settings)).read_by_kernels()
    out, ledger = runner.reachable(out), runner.ledger("Preparing", inputs.size)
    of_model = settings.of_model()
    with publish_folder(out, "prepared", overwrite, runner.shared_folder, [ledger]) as staged:
        announce_compiling()
        steps = feature_steps(of_model, settings.parser, storage.read_if_file, list_mentions=True)
        steps.append(Step("StoreRecords", _write_records, staged.path, of_model))
        tally = ledger.close(runner.run(over_documents(inputs, steps, ledger)), inputs)
        account_for(staged.manifest, tally)
        staged.manifest.settings = dict(feature_settings(settings))
    return tally


def _write_records(batch: Batch[Prepared], folder: str, settings: ModelSettings) -> Batch[Prepared]:
    if not batch.items:
        return batch
    tables, tally = prepared_tables(batch.items, settings)
    for kind, table in tables.items():
        write_table(table, storage.join(folder, kind, f"{batch.name}.parquet"))
    return batch.noting(tally)
