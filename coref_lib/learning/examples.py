"""A prepared document with its gold labels and costs, and such examples as Arrow records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import xxhash

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.documents.batches import Batch, Tally
from coref_lib.documents.document import Chains, Coreference, Document, Record, Source, Span
from coref_lib.features.candidates import find_candidates
from coref_lib.features.layout import Features, Tables
from coref_lib.features.preparation import Evidence, Prepared
from coref_lib.features.records import (
    features_in,
    features_table,
    marked_as_made_with,
    mentions_table,
)
from coref_lib.formats.records import documents_table
from coref_lib.runtime import plugins
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.arrow_lists import lists_of, split_rows, split_values, value_lists, values_of
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.model_settings import ModelSettings
from coref_schemas.records import EXAMPLES

_LABELS = EXAMPLES.field("labels").type.value_type


class Labelled(NamedTuple):
    record: Record  # once it has been stored, only the name, the chains and where it came from
    example: Example

    @property
    def identity(self) -> str:
        """Its name and a hash of its content."""
        features, _, entities, *_ = self.example
        content = features.values.tobytes() + features.extension.attributes.tobytes()
        return f"{self.record.document.id} {xxhash.xxh3_64_hexdigest(content + entities.tobytes())}"


def make_example(evidence: Evidence, chains: Chains, settings: ModelSettings) -> Example:
    document, mentions, features = evidence[:3]
    cost, count = settings.cost, len(features.rows)
    costs = np.tile(np.array(approach_for(settings).costs, np.float64), (count, 1))
    if cost.function and count:
        costs = np.array([plugins.call(cost.function, document, m) for m in mentions], np.float64)
        if costs.shape != (count, 3) or not (np.isfinite(costs) & (costs >= 0)).all():
            raise InputError(f"the cost {quoted(cost.function)} must give three numbers, 0 or more")
    entities, spans = label(features, chains)
    candidates = find_candidates(features, settings.candidate_window)
    return Example(features, candidates, entities, costs, spans)


def label_examples(batch: Batch[Prepared], settings: ModelSettings) -> Batch[Labelled]:
    counts = Counter[str]()

    def labelled(prepared: Prepared) -> Labelled:
        record, evidence = prepared
        example = make_example(evidence, record.coreference.chains, settings)
        gold = example.entities[example.entities >= 0]
        counts.update(arcs=example.candidates.arcs(), gold_links=len(gold) - len({*gold.tolist()}))
        return Labelled(record, example)

    done = batch.map(labelled)
    return done.noting(Tally(counts) + count_mentions((r, it.entities) for r, it in done.items))


def prepared_tables(
    items: list[Prepared], settings: ModelSettings
) -> tuple[dict[str, pa.Table], Tally]:
    """What `coref prepare` stores of at least one document, by the name of each table's folder."""
    records, evidence = zip(*items, strict=True)
    _, mentions, features, *_ = zip(*evidence, strict=True)
    documents = [record.document for record in records]
    entities = [label(f, r.coreference.chains)[0] for r, f in zip(records, features, strict=True)]
    derived = {
        "mentions": mentions_table(zip(documents, mentions, entities, strict=True)),
        "features": features_table([document.id for document in documents], features),
    }
    tables = {kind: marked_as_made_with(table, settings) for kind, table in derived.items()}
    tally = count_mentions(zip(records, entities, strict=True))
    return {"documents": documents_table(records)} | tables, tally


def label(features: Features, chains: Chains) -> tuple[Integers, Integers]:
    """For each candidate its gold chain, and its gold start and end; -1 where it has none.

    A gold mention goes to one candidate that can take exactly its span.
    """
    entity_of = {s[:2]: entity for entity, chain in enumerate(chains) for s in chain if not s.nodes}
    entities, spans = np.full(len(features.rows), -1), np.full((len(features.rows), 2), -1)
    if not entity_of:
        return entities, spans
    usual = list(zip(features.rows["start"].tolist(), features.rows["end"].tolist(), strict=True))
    for mention, span in enumerate(usual):
        if span in entity_of:
            entities[mention], spans[mention] = entity_of.pop(span), span
    boundaries = features.extension.boundaries
    able: dict[tuple[int, int], set[int]] = defaultdict(set)
    for mention, side, offset in boundaries[["mention", "side", "offset"]].tolist():
        able[side, offset].add(mention)
    for start, end in sorted(entity_of, key=lambda span: span[0] - span[1]):
        if free := [m for m in able[0, start] & able[1, end] if entities[m] < 0]:
            nearest = min(
                free, key=lambda m: (abs(usual[m][0] - start) + abs(usual[m][1] - end), m)
            )
            entities[nearest], spans[nearest] = entity_of[start, end], (start, end)
    return entities, spans


def count_mentions(documents: Iterable[tuple[Record, Integers]]) -> Tally:
    """From records, each with the gold chain of each of its candidates."""
    counts, parsers = Counter[str](), set()
    for record, entities in documents:
        document, chains = record.document, record.coreference.chains
        if document.syntax:
            counts[f"with_{document.syntax}"] += 1
        if document.parser:
            parsers.add(document.parser)
        counts.update(
            documents=1,
            words=len(document.words),
            mentions=len(entities),
            gold_mentions=len({span for chain in chains for span in chain}),
            gold_mentions_found=int((entities >= 0).sum()),
        )
    return Tally(counts, parsers=sorted(parsers))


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
