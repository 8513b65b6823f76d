"""Decoding documents with a model."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from coref_lib.document import Record
from coref_lib.features.candidates import find_candidates
from coref_lib.learning.model import Model
from coref_lib.resolution import resolve
from pipelines.models import model_of_job
from pipelines.steps.batches import Batch, each_document
from pipelines.steps.mentions import Prepared
from pipelines.tally import Tally
from schemas.settings import ModelSettings


def resolve_batch(batch: Batch, load: Callable[[], Model], with_links: bool) -> Batch:
    model, counts = load(), Counter[str]()
    kinds = {prepared.record.document.syntax for prepared in batch.items}

    def resolved(prepared: Prepared) -> Record:
        candidates = find_candidates(prepared.features, model.settings.candidate_window)
        coreference = resolve(model, prepared.features, with_links, candidates)
        counts.update(mentions=len(prepared.features.rows), arcs=candidates.arcs())
        return replace(prepared.record, coreference=coreference)

    batch = each_document(batch, resolved)
    return batch.noting(Tally(counts, warnings=list(filter(None, map(model.unfamiliar, kinds)))))


def resolving(
    model_path: str | None, settings: ModelSettings, with_links: bool
) -> dict[str, Callable[[Batch], Batch]]:
    """Takes the model by path: as an argument, its weights would be pickled into the pipeline."""
    use = settings.gold_mentions, settings.with_singletons
    load = partial(model_of_job, model_path, uuid.uuid4().hex, *use)
    return {"Resolve": partial(resolve_batch, load=load, with_links=with_links)}
