"""What `coref prepare` writes: documents, and beside them their mentions and features."""

from functools import partial

import pyarrow as pa

from coref_lib.documents.batches import Batch
from coref_lib.documents.document import Record
from coref_lib.features.preparation import Prepared, extract_mentions
from coref_lib.learning.prepared_tables import prepared_from_tables, prepared_tables
from coref_schemas.records import FEATURES, MENTIONS
from coref_schemas.settings import ModelSettings

from ..files import storage
from ..files.tables import read_table, write_table


def write_records(batch: Batch[Prepared], folder: str, settings: ModelSettings) -> Batch[Prepared]:
    if not batch.items:
        return batch
    tables, tally = prepared_tables(batch.items, settings)
    for kind, table in tables.items():
        write_table(table, storage.join(folder, kind, f"{batch.name}.parquet"))
    return batch.noting(tally)


def _beside(documents: str, kind: str) -> pa.Table | None:
    path = f"/{kind}/".join(documents.rsplit("/documents/", 1))
    schema = {"features": FEATURES, "mentions": MENTIONS}[kind]
    return read_table(path, schema) if storage.is_file(path) else None


def stored_or_extracted(
    batch: Batch[Record], settings: ModelSettings, list_mentions: bool = False
) -> Batch[Prepared]:
    read = batch.stored_at and partial(_beside, batch.stored_at)
    stored = prepared_from_tables(batch, read, settings, list_mentions) if read else None
    return stored or extract_mentions(batch, settings, list_mentions)
