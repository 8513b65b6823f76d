"""Training examples as Arrow records."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from coref_lib.approaches.approach import Example
from coref_lib.documents.document import Coreference, Document, Record, Source, Span
from coref_lib.features.candidates import find_candidates
from coref_lib.features.layout import Tables
from coref_lib.features.records import features_in, features_table
from coref_lib.learning.examples import Labelled
from coref_lib.runtime.arrow_lists import lists_of, split_rows, split_values, value_lists, values_of
from coref_schemas.records import EXAMPLES
from coref_schemas.settings import ModelSettings

_LABELS = EXAMPLES.field("labels").type.value_type


def examples_table(documents: Sequence[Labelled]) -> pa.Table:
    """A row for each of at least one document."""
    records, examples = [d.record for d in documents], [d.example for d in documents]
    features = [example.features for example in examples]
    entities, costs, spans = map(np.concatenate, zip(*(e[2:] for e in examples), strict=True))
    labels = pa.StructArray.from_arrays([entities, *spans.T, *costs.T], fields=list(_LABELS))
    columns = [
        *features_table([record.document.id for record in records], features).columns,
        lists_of([len(example.entities) for example in examples], labels),
        *(value_lists([f.tables[n].ravel() for f in features]) for n in range(len(Tables._fields))),
        [record.coreference.chains for record in records],
        [record.source.path for record in records],
        [record.source.offset for record in records],
    ]
    return pa.Table.from_arrays(columns, schema=EXAMPLES)


def examples_in(rows: pa.RecordBatch, settings: ModelSettings) -> Iterator[Labelled]:
    """Candidates are found again, which is quicker than reading them."""
    entity, start, end, *cost = (c.to_numpy() for c in rows["labels"].flatten().flatten())
    labels = np.array(entity), np.column_stack(cost), np.column_stack([start, end])
    for record, features, entities, costs, spans, places, cells, is_numeric in zip(
        _records(rows),
        features_in(pa.Table.from_batches([rows]), settings.features),
        *(split_rows(rows["labels"], column) for column in labels),
        *(split_values(rows[f"pair_{name}"]) for name in Tables._fields),
        strict=True,
    ):
        tables = Tables(places.reshape(len(entities), len(is_numeric), 2), cells, is_numeric)
        features = features._replace(tables=tables)
        candidates = find_candidates(features, settings.candidate_window)
        yield Labelled(record, Example(features, candidates, entities, costs, spans))


def _records(rows: pa.RecordBatch) -> Iterator[Record]:
    names = "document", "chains", "source_path", "source_offset"
    for name, stored, path, offset in zip(*(values_of(rows[n]) for n in names), strict=True):
        chains = [[Span(start, end, tuple(nodes)) for start, end, nodes in c] for c in stored]
        yield Record(Document(name, [], []), Coreference(chains), Source(path, "", "", offset))
