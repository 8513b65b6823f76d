"""A teacher's labels for unannotated text. They take long to make, so they are kept."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from coref_lib.consolidation.steps import Linked
from coref_lib.documents.batches import Batch, Step, Tally
from coref_lib.documents.document import Document
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.encoder.targets import Labelled, Targets, teachers_targets
from coref_lib.entities.entity_types import TYPES
from coref_lib.models.kinds import ModelFile
from coref_lib.runtime.errors import InputError, counted
from coref_lib.runtime.stored_files import fingerprint
from coref_lib.steps import linking_steps
from coref_schemas.records import LABELS, LINKS_KEPT, from_rows
from coref_schemas.settings import ENGLISH, Options, Settings

from ..flows import over_documents
from ..io.files import storage
from ..io.files.tables import read_table, write_table
from ..io.inputs.finding import Inputs, columns_of
from ..io.outputs.folders import check_writable_folder
from ..io.work.ledger import Ledger
from ..io.work.progress import announce_compiling, say
from ..io.work.unfinished import alone_in
from ..runners.runner import Runner

_SHARDS = "labels"
_SHAPES = (2,), (), (), (), (LINKS_KEPT,), (LINKS_KEPT,), (len(TYPES),)  # of a row of `Targets`


class Labelling(NamedTuple):
    """What is to be labelled, and by which model."""

    teacher: ModelFile
    inputs: Inputs
    root: str  # it has a folder for each labelling
    name: str  # of this one's: a hash of all that decides the labels


class ModelLabelled(NamedTuple):
    texts: list[Labelled]
    tally: Tally
    ledger: Ledger


def labelling_for(runner: Runner, settings: Settings, out: str) -> Labelling:
    options = Options(parser=settings.parser, device=settings.device)
    model = (teacher := runner.model_file(settings.teacher, options)).load()
    if model.language != ENGLISH:
        raise InputError("a teacher must be a model for English", settings.teacher)
    root, columns = runner.reachable(settings.labels or f"{out}.labels"), columns_of(settings)
    inputs = runner.find_inputs(settings.unlabelled, columns, model.effort, False, [root, out])
    made_from = xxh3_64_hexdigest(teacher.content()), inputs.fingerprint, columns, settings.parser
    return Labelling(teacher, inputs, root, fingerprint(made_from))


def label(runner: Runner, labelling: Labelling) -> ModelLabelled:
    """Only the splits that no earlier run has finished."""
    teacher, inputs, root, name = labelling
    check_writable_folder(root)
    model, folder = teacher.load(), storage.join(storage.absolute(root), name)
    temperature = model.calibration.temperature if model.calibration else 1
    with alone_in(folder):
        if runner.shared_folder and not storage.is_remote(folder):
            storage.open_like(folder, runner.shared_folder)
        ledger = replace(runner.ledger("Labelling", inputs.size), folder=folder, is_resumable=True)
        announce_compiling()
        left, tally = ledger.resume(inputs.read_by_kernels())
        if left.splits:
            runner, threads = runner.sharing_cores(left, model.cores_for_a_worker)
            steps = linking_steps(replace(teacher, threads=threads))
            steps.append(Step("StoreLabels", _store, folder, temperature))
            tally += runner.run(over_documents(left, steps, ledger))
        tally = ledger.close(tally, inputs)
        texts = read_labels(folder)
    if missing := tally.counts["documents"] - len(texts):
        cause = f"the labels of {counted(missing, 'documents')} are missing; remove this folder"
        raise InputError(cause, folder)
    if not any(len(text.targets.heads) for text in texts):
        raise InputError("the teacher finds no coreference here to learn from", str(inputs))
    say(f"{tally.describe()}, model-labelled and kept in {root}")
    return ModelLabelled(texts, tally, ledger)


def _store(batch: Batch[Linked], folder: str, temperature: float) -> Batch[Linked]:
    def row_of(item: Linked) -> list[object]:
        document, targets = item.record.document, teachers_targets(item.mentions, temperature)
        paragraphs = paragraph_of_each_word(document) if document.raw_text else None
        layers = document.words, document.sentence_starts, document.speakers, paragraphs
        return [document.id, *layers, *(column.ravel() for column in targets)]

    rows = list(map(row_of, batch.items))
    write_table(from_rows(rows, LABELS), storage.join(folder, _SHARDS, f"{batch.name}.parquet"))
    words = sum(len(item.record.document.words) for item in batch.items)
    counts = Counter(read=batch.tally.counts["read"], documents=len(rows), words=words)
    return replace(batch, tally=replace(batch.tally, counts=counts))


def read_labels(folder: str) -> list[Labelled]:
    tables = (read_table(p, LABELS) for p in storage.whole_files_in(storage.join(folder, _SHARDS)))
    return [_labelled(*row) for table in tables for row in zip(*table.columns, strict=True)]


def _labelled(*row: pa.Scalar) -> Labelled:
    name, words, starts, speakers, paragraphs = (value.as_py() for value in row[:5])
    document = Document(name, words, starts, speakers=speakers)
    if paragraphs:
        document = replace(document, raw_text=" ".join(words), paragraphs=np.array(paragraphs))
    columns = zip(row[5:], _SHAPES, strict=True)
    targets = Targets(*(value.values.to_numpy().reshape(-1, *shape) for value, shape in columns))
    return Labelled(document, targets)
