"""Raw text as the elements of a user's own pipeline: strings, dicts or named tuples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from coref_lib.documents.batches import Batch, Rejection
from coref_lib.documents.document import Record, Source
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.composing import as_fields
from coref_lib.formats.rows import Columns, record_of
from coref_lib.runtime.errors import InputError
from coref_schemas.stored import Json


def read_elements(elements: Any, columns: Columns) -> Batch[Record]:
    """Each record and rejection has its element in its source."""
    records, rejections = [], []
    for element in elements:
        try:
            record = record_of(_as_row(element, columns), columns, str)
            records.append(replace(record, source=record.source._replace(element=element)))
        except Exception as error:
            source = Source("", "", "", element=element)
            rejections.append(Rejection.of(error, "")._replace(source=source))
    return Batch("", records, rejections=tuple(rejections))


def _as_row(element: Any, columns: Columns) -> Mapping[str, Any]:
    if isinstance(element, str):
        return {columns.text: element}
    row = element._asdict() if hasattr(element, "_asdict") else element
    if not isinstance(row, Mapping):
        raise InputError("an element should be a string, a dict or a named tuple")
    return row


def as_elements(batch: Batch[Resolution], with_chunks: bool) -> Batch[Json]:
    def element(resolution: Resolution) -> Json:
        chunks = {"chunks": [it.to_dict() for it in resolution.chunks]} if with_chunks else {}
        return as_fields(resolution) | chunks

    return batch.map(element)
