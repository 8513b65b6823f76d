"""From a split to batches of documents."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from coref_lib.documents.batches import (
    Aside,
    Batch,
    Rejection,
    Step,
    StoredTables,
    batch_of,
    run_steps,
)
from coref_lib.documents.document import Record
from coref_lib.formats.files import Piece, Utf8File, is_parquet, may_be_parquet
from coref_lib.formats.reading import read_text
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.stored_files import fingerprint

from ..files import decoding, storage
from .brat_pairs import opened
from .finding import Inputs, Split
from .own_outputs import WRITTEN_BY_US, is_own_output

BATCH_WORDS = 100_000

Read = Record | Aside


def read_documents(split: Split, advance: Callable[[float], None]) -> Iterator[Batch[Record]]:
    """Prepared records stay in the batches that they were stored in, like their features."""
    names = (f"{split.name}-{number:05d}" for number in count())
    found: list[Read] = []
    words, has_records, stored_at = 0, False, None
    for piece in split.pieces:
        place = piece.path if piece.kind == "records" else None
        for item in read_piece(piece):
            if has_records and (place != stored_at or words >= BATCH_WORDS):
                yield batch_of(next(names), found, False, _beside(stored_at))
                found, words, has_records = [], 0, False
            found.append(item)
            if isinstance(item, Record):
                has_records, stored_at = True, place
                words += 0 if place else len(item.document.words) or len(item.source.text) // 6
                advance(len(item.source.text))
    yield batch_of(next(names), found, True, _beside(stored_at if has_records else None))


def _beside(documents: str | None) -> StoredTables | None:
    return partial(_derived_table, documents) if documents else None


def _derived_table(documents: str, kind: str) -> Any:
    from coref_schemas.records import FEATURES, MENTIONS

    from ..files.tables import read_table

    path = f"/{kind}/".join(documents.rsplit("/documents/", 1))
    schema = FEATURES if kind == "features" else MENTIONS
    return read_table(path, schema) if storage.is_file(path) else None


def sample_of(inputs: Inputs, most_words: int, steps: Sequence[Step] = ()) -> Iterator[Batch[Any]]:
    """From all over a corpus whose rejected documents have been reported."""
    words = 0
    for split in sorted(inputs.splits, key=lambda split: fingerprint(split.number)):
        for batch in run_steps(steps, read_documents(split, lambda amount: None)):
            yield batch
            words += sum(len(getattr(it, "record", it).document.words) for it in batch.items)
            if words > most_words:
                return


def read_piece(piece: Piece) -> Iterator[Read]:
    if piece.kind == "records":
        yield from _read_records(piece)
        return
    for found in opened(piece):
        yield from [found] if isinstance(found, Aside) else _read_file(*found)


def _read_file(piece: Piece, content: Utf8File) -> Iterator[Read]:
    try:
        may_be_rows = piece.columns and piece.kind != "other" and may_be_parquet(piece.path)
        if piece.columns and is_own_output(piece, content):
            yield from [piece.unusable(WRITTEN_BY_US)] * (piece.start == 0)
        elif may_be_rows and is_parquet(content.opening):
            from coref_lib.formats.raw_text.parquet import read_rows

            with storage.open_file(piece.path) as file:
                yield from read_rows(file, piece)
        else:
            yield from read_text(piece, content)
    except InputError as error:
        yield Rejection.of(error, piece.path, error.line)
    except OSError as error:
        yield Rejection.of(decoding.unreadable(piece.path, error), piece.path)


def _read_records(piece: Piece) -> Iterator[Record]:
    from coref_lib.formats.records import as_read_today, records_in
    from coref_schemas.records import DOCUMENTS

    from ..files.tables import read_table

    records = records_in(read_table(piece.path, DOCUMENTS))
    return map(as_read_today, records) if piece.columns else records
