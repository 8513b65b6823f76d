"""A row of references for each document of the key, stored in tasks of about equal size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from coref_lib.documents.batches import Batch, Rejection, Tally
from coref_lib.documents.document import Coreference
from coref_lib.metrics.pairing import Name, Paired, Unpaired, left_over, pair_in_order, pair_names
from coref_lib.metrics.word_alignment import on_key_words
from coref_lib.runtime.errors import InputError, quoted

from ..files import storage
from ..files.json_values import read_value, write_value
from ..inputs import finding
from .references import (
    LinkFiles,
    Reference,
    ReferenceReader,
    StoredLinks,
    by_conversation,
    references_of,
    store_links,
)


class Side(NamedTuple):
    """The key, or a response."""

    name: str
    antecedents: LinkFiles


class Row(NamedTuple):
    key: Reference
    responses: list[Reference | None]

    @property
    def size(self) -> int:
        return self.key.size + sum(response.size for response in self.responses if response)


class Pairing(NamedTuple):
    """All that the driver knows of the rows."""

    folder: str
    tasks: int = 0
    documents: int = 0
    size: int = 0  # in bytes of text
    unpaired: Sequence[Unpaired] = ()
    remarks: Sequence[str] = ()
    needs_syntax: bool = True

    def numbers(self) -> range:
        return range(self.tasks)

    def task(self, number: int) -> list[Row]:
        return read_value(storage.join(self.folder, str(number)), list[Row])

    def rows(self) -> Iterator[Row]:
        return (row for number in self.numbers() for row in self.task(number))


def store_rows(rows: Iterable[Row], folder: str) -> Pairing:
    tasks: list[list[Row]] = []
    room = size = 0
    for row in rows:
        if room <= 0:
            tasks.append([])
            room = finding.LARGEST_SPLIT
        tasks[-1].append(row)
        room, size = room - row.size, size + row.size
    for number, task in enumerate(tasks):
        write_value(storage.join(folder, str(number)), task)
    return Pairing(folder, len(tasks), sum(map(len, tasks)), size)


def pair_up(indexed: Tally, sides: Sequence[Side], folder: str) -> Pairing:
    """Once every split is indexed. Names are matched loosely, so one worker must see them all."""
    unpaired: list[Unpaired] = []
    remarks = [*(f"passed over {message}" for message in indexed.passed_over), *indexed.warnings]
    columns: list[list[Reference | None]] = []
    key: list[Reference] = []
    for number, side in enumerate(sides):
        if not (references := references_of(number, folder)):
            reasons = "".join(f"; passed over {message}" for message in indexed.passed_over[:1])
            raise InputError(f"there are no documents here{reasons}", side.name)
        if any(reference.turn for reference in references):
            references = _as_the_key_has_them(references, key)
        _require_distinct(references)
        if side.antecedents.paths:
            references = _with_links(references, side.antecedents, f"{folder}/links/{number}")
        if number == 0:
            key = references
            continue
        pairs = pair_names(names := _names(key), own := _names(references))
        if not pairs and any(all(r.is_nameless for r in each) for each in (key, references)):
            pairs = pair_in_order(names, own, side.name)
            remarks.append(f"{side.name} is paired with the key by order, since one has no ids")
        unpaired += left_over(pairs, names, own, number - 1, side.name)
        columns.append([references[pairs[k]] if k in pairs else None for k in range(len(key))])
    rows = (Row(reference, [column[k] for column in columns]) for k, reference in enumerate(key))
    pairing = store_rows(rows, storage.join(folder, "rows"))
    return pairing._replace(unpaired=unpaired, remarks=remarks)


def _as_the_key_has_them(rows: list[Reference], key: list[Reference]) -> list[Reference]:
    """Turns are scored as whole conversations, unless the key has a document for each."""

    def unpaired(own: list[Reference]) -> int:
        return len(key) + len(own) - 2 * len(pair_names(_names(key), _names(own)))

    return min(by_conversation(rows), rows, key=unpaired)


def _names(references: list[Reference]) -> list[Name]:
    return [(reference.name, reference.part) for reference in references]


def _require_distinct(references: list[Reference]) -> None:
    seen: dict[str, Reference] = {}
    for reference in references:
        if (first := seen.setdefault(reference.id, reference)) is not reference:
            place = first.error("")
            where = place.path if place.line is None else f"{place.path}:{place.line}"
            raise reference.error(f"the document {quoted(reference.id)} is also at {where}")


def _with_links(references: list[Reference], files: LinkFiles, copy: str) -> list[Reference]:
    stored = store_links(files, copy)
    # Links count in the words that the model read, which the rows of a conversation do not keep.
    pairs = {} if references[0].turn else pair_names(_names(references), list(stored))
    if stored and not pairs:
        if not files.were_named:
            return references
        cause = "none of its documents is in the response that it goes with, word for word"
        raise InputError(cause, files.paths[0])
    links, none = list(stored.values()), StoredLinks(copy, ())
    return [
        r._replace(links=links[pairs[n]] if n in pairs else none) for n, r in enumerate(references)
    ]


def read_pairs(task: int, pairing: Pairing, advance: Callable[[float], None]) -> Batch[Paired]:
    """It ends at a document that cannot be read, since an evaluation must leave none out."""
    rows, batch = pairing.task(task), Batch(f"part-{task:06d}", list[Paired]())
    responses = len(rows[0].responses)
    with ExitStack() as stack:
        roles = [responses > 0] + [False] * responses
        readers = [ReferenceReader(is_key, pairing.needs_syntax) for is_key in roles]
        for reader in readers:
            stack.callback(reader.close)
        for row in rows:
            try:
                batch.items.append(_read_row(row, *readers))
                advance(1)
            except InputError as error:
                return replace(
                    batch, rejections=(Rejection.of(error, error.path or "", error.line),)
                )
            except Exception as error:
                return replace(batch, rejections=(Rejection.of(error, row.key.path),))
    return batch


def _read_row(row: Row, key_reader: ReferenceReader, *readers: ReferenceReader) -> Paired:
    key, responses = key_reader.read(row.key), []
    for reader, reference in zip(readers, row.responses, strict=True):
        if reference is None:
            responses.append(replace(key, coreference=Coreference([])))
            continue
        response = reader.read(reference, key.document)
        try:
            moved = on_key_words(key.document, response.document, response.coreference)
        except InputError as error:
            raise reference.error(error.cause) from None
        responses.append(replace(response, coreference=moved))
    return Paired(key, responses)
