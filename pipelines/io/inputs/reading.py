"""From a split to batches of documents."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count

from coref_lib.documents.batches import Batch, Item
from coref_lib.documents.document import Record
from coref_lib.documents.rejections import Rejection
from coref_lib.documents.tally import Tally, first_messages
from coref_lib.runtime.errors import InputError

from ..files import decoding
from . import raw_text
from .splits import Piece, Split
from .text_files import Located, PassedOver, TextFile, locate

BATCH_WORDS = 100_000

Read = Record | Rejection | PassedOver


def read_documents(split: Split, advance: Callable[[float], None]) -> Iterator[Batch[Record]]:
    """Prepared records stay in the batches that they were stored in, like their features."""
    names = (f"{split.name}-{number:05d}" for number in count())
    found: list[Read] = []
    words, has_records, stored_at = 0, False, None
    for piece in split.pieces:
        place = piece.path if piece.kind == "records" else None
        for item in read_piece(piece):
            if has_records and (place != stored_at or words >= BATCH_WORDS):
                yield batch_of(next(names), found, is_last=False, stored_at=stored_at)
                found, words, has_records = [], 0, False
            found.append(item)
            if isinstance(item, Record):
                has_records, stored_at = True, place
                words += 0 if place else len(item.document.words) or len(item.source.text) // 6
                advance(len(item.source.text))
    yield batch_of(next(names), found, stored_at=stored_at if has_records else None)


def batch_of(
    name: str,
    found: list[Item | Rejection | PassedOver],
    is_last: bool = True,
    stored_at: str | None = None,
) -> Batch[Item]:
    items = [item for item in found if not isinstance(item, Rejection | PassedOver)]
    rejections = tuple(item for item in found if isinstance(item, Rejection))
    passed_over = first_messages(item.message for item in found if isinstance(item, PassedOver))
    tally = Tally(Counter(read=len(items) + len(rejections)), passed_over=passed_over)
    return Batch(name, items, tally, rejections, is_last, stored_at)


def read_piece(piece: Piece) -> Iterator[Read]:
    if piece.kind == "records":
        yield from _read_records(piece.path)
        return
    for item in _locate_or_read(piece) if piece.columns else locate(piece):
        if not isinstance(item, Located):
            yield item
            continue
        try:
            yield item.parse()
        except Exception as error:
            yield item.reject(error)


def _locate_or_read(piece: Piece) -> Iterator[Located | Read]:
    try:
        if raw_text.is_txt(piece.path) and TextFile.open(piece) is None:
            if piece.start == 0:
                yield raw_text.read_txt(piece)
        elif not raw_text.is_txt(piece.path) and raw_text.is_parquet(piece.path):
            yield from raw_text.read_rows(piece)
        else:
            yield from locate(piece)
    except InputError as error:
        yield Rejection.of(error, piece.path, error.line)
    except OSError as error:
        yield Rejection.of(decoding.unreadable(piece.path, error), piece.path)


def _read_records(path: str) -> Iterator[Record]:
    from coref_lib.formats.document_table import records_in
    from coref_schemas.records import DOCUMENTS

    from ..files.tables import read_table

    return records_in(read_table(path, DOCUMENTS))
