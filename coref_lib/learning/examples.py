"""A prepared document with its gold labels and costs."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import xxhash

from coref_lib.approaches import approach_for
from coref_lib.approaches.approach import Example
from coref_lib.documents.batches import Batch, Tally
from coref_lib.documents.document import Chains, Record
from coref_lib.features.candidates import find_candidates
from coref_lib.features.preparation import Evidence, Prepared
from coref_lib.features.records import features_table, marked_as_made_with, mentions_table
from coref_lib.formats.document_table import documents_table
from coref_lib.learning.labels import count_mentions, label
from coref_lib.runtime import plugins
from coref_lib.runtime.errors import InputError, quoted
from coref_schemas.settings import ModelSettings


class Labelled(NamedTuple):
    record: Record  # once it has been stored, only the name, the chains and where it came from
    example: Example

    @property
    def identity(self) -> str:
        """Its name and a hash of its content."""
        features, _, entities, *_ = self.example
        content = features.values.tobytes() + features.extension.traits.tobytes()
        return f"{self.record.document.id} {xxhash.xxh3_64_hexdigest(content + entities.tobytes())}"


def make_example(evidence: Evidence, chains: Chains, settings: ModelSettings) -> Example:
    document, mentions, features, _ = evidence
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
    _, mentions, features, _ = zip(*evidence, strict=True)
    documents = [record.document for record in records]
    entities = [label(f, r.coreference.chains)[0] for r, f in zip(records, features, strict=True)]
    derived = {
        "mentions": mentions_table(zip(documents, mentions, entities, strict=True)),
        "features": features_table([document.id for document in documents], features),
    }
    tables = {kind: marked_as_made_with(table, settings) for kind, table in derived.items()}
    tally = count_mentions(zip(records, entities, strict=True))
    return {"documents": documents_table(records)} | tables, tally
