"""Where each document and its links are, and reading them from there."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, BinaryIO, NamedTuple

from coref_lib.documents.batches import Aside, Batch, batch_of
from coref_lib.documents.document import Document, Link, Record, Source, Span, document_id
from coref_lib.formats.annotated import FORMATS, jsonlines
from coref_lib.formats.annotated.format import RawDocument
from coref_lib.formats.annotated.jsonlines import TURN, TurnOfRow, joined, turn_of
from coref_lib.formats.antecedents import links_in_lines, links_in_table
from coref_lib.formats.files import Piece, Utf8File, decode, is_parquet
from coref_lib.formats.reading import Located, locate
from coref_lib.metrics.pairing import Name
from coref_lib.runtime.errors import InputError

from ..files import decoding, storage
from ..files.json_values import read_manifest, values_in, write_value
from ..inputs.brat_pairs import is_standoff, opened
from ..inputs.finding import Split


class LinkFiles(NamedTuple):
    paths: Sequence[str] = ()  # a file, or the shards of a folder
    were_named: bool = False  # by the user, who must then be told if they do not fit
    encoding: str | None = None


class StoredLinks(NamedTuple):
    path: str
    offsets: tuple[int, ...]  # of lines of JSON; a document's links need not be adjacent

    def read(self) -> list[Link]:
        links = []
        with storage.open_file(self.path) as file:
            for offset in self.offsets:
                file.seek(offset)
                for anaphor, antecedent, score in json.loads(file.readline()):
                    links.append(
                        Link(Span(*anaphor[:2]), antecedent and Span(*antecedent[:2]), score)
                    )
        return links


def decisions_in(response: str) -> list[str]:
    """The shards of them, if `predict` wrote this folder."""
    manifest = read_manifest(folder := response.rstrip("/") or "/")
    shards = (
        (name for name in manifest.files if name.startswith("antecedents/")) if manifest else ()
    )
    return [storage.join(folder, name) for name in sorted(shards)]


def _links_in(path: str, encoding: str | None) -> Iterator[tuple[Name, Link]]:
    if not storage.is_file(path):
        raise InputError("no such file", path)
    if not is_parquet((content := decoding.as_utf8(path, encoding)).opening):
        return links_in_lines(content)
    from coref_schemas.records import ANTECEDENTS

    from ..files.tables import read_table

    return links_in_table(read_table(path, ANTECEDENTS))


def store_links(files: LinkFiles, copy: str) -> dict[Name, StoredLinks]:
    links = chain.from_iterable(_links_in(path, files.encoding) for path in files.paths)
    offsets: dict[Name, list[int]] = {}
    with storage.create(copy) as file:
        for name, run in groupby(links, key=lambda named: named[0]):
            offsets.setdefault(name, []).append(file.tell())
            file.write(json.dumps([link for _, link in run]).encode() + b"\n")
    return {name: StoredLinks(copy, tuple(found)) for name, found in offsets.items()}


class Reference(NamedTuple):
    name: str
    part: int | None
    path: str
    readable_at: str  # the path, or a plain copy of a compressed file
    format: str | None  # None for prepared records, where `offset` is a row
    offset: int
    size: int
    declarations: str = ""
    links: StoredLinks | None = None
    is_nameless: bool = False  # then its name is its file's
    turn: TurnOfRow | None = None
    rows: tuple[tuple[str, int, int], ...] = ()  # of a conversation: each file, offset and size

    @property
    def id(self) -> str:
        return document_id(self.name, self.part)

    def error(self, cause: str, line: int | None = None) -> InputError:
        if self.format is None:
            return InputError(cause, self.path)
        first = decoding.line_at(self.readable_at, self.offset)
        return InputError(cause, self.path, first + (line or 1) - 1)


class SplitOfSide(NamedTuple):
    side: int  # 0 is the key, and the responses follow
    split: Split


def index_split(task: SplitOfSide, folder: str) -> Batch[Reference]:
    """Find the documents' names without parsing them, and store their references."""
    name = f"{task.side}/{task.split.name}"
    found: list[Reference | Aside] = []
    for number, piece in enumerate(task.split.pieces):
        copy = storage.join(folder, "plain", f"{name}-{number}")
        found += _index_records(piece.path) if piece.kind == "records" else _index_text(piece, copy)
    batch: Batch[Reference] = batch_of(name, found)
    write_value(storage.join(folder, "index", name), batch.items)
    return batch


def references_of(side: int, folder: str) -> list[Reference]:
    """All that `index_split` stored, in input order."""
    parts = values_in(storage.join(folder, "index", str(side)), list[Reference])
    return [reference for part in parts for reference in part]


def by_conversation(references: list[Reference]) -> list[Reference]:
    """The rows of each conversation become one document, where its first row is."""
    groups, latest = list[list[Reference]](), dict[str, list[Reference]]()
    for reference in references:
        turn = reference.turn
        if turn and turn.number and turn.conversation in latest:
            latest[turn.conversation].append(reference)
            continue
        groups.append([reference])
        if turn:
            latest[turn.conversation] = groups[-1]
    return [
        first._replace(
            name=first.turn.conversation,
            rows=tuple((row.readable_at, row.offset, row.size) for row in (first, *rest)),
        )
        if first.turn
        else first
        for first, *rest in groups
    ]


def _index_text(piece: Piece, copy: str) -> Iterator[Reference | Aside]:
    for found in opened(piece):
        yield from [found] if isinstance(found, Aside) else _index_file(*found, copy)


def _index_file(piece: Piece, content: Utf8File, copy: str) -> Iterator[Reference | Aside]:
    with ExitStack() as stack:
        spool, readable_at = None, None
        for located in locate(piece, content):
            if not isinstance(located, Located):
                yield located
                continue
            if readable_at is None:
                is_as_stored = located.file.content is content and not is_standoff(piece)
                is_in_place = is_as_stored and decoding.is_plain(piece.path, piece.encoding)
                readable_at = piece.path if is_in_place else copy
                spool = stack.enter_context(storage.create(copy)) if readable_at == copy else None
            if spool is not None:
                spool.write(located.data)
            format = located.file.format
            try:
                raw = located.raw()
                place = piece.path, readable_at, format.name, located.offset, len(located.data)
                name, part = format.identify(raw._replace(default_name=str))
                own_name = name or located.default_name()
                may_be_a_turn = format.name == "jsonl" and TURN in raw.text
                turn = turn_of(jsonlines.load(raw.text)) if may_be_a_turn else None
                yield Reference(own_name, part, *place, raw.declarations, None, not name, turn)
            except Exception as error:
                yield located.reject(error)


def _index_records(path: str) -> Iterator[Reference]:
    from coref_schemas.records import DOCUMENTS

    from ..files.tables import read_table

    table = read_table(path, DOCUMENTS, ["name", "part", "source_text"])
    for n, row in enumerate(table.to_pylist()):
        yield Reference(row["name"], row["part"], path, path, None, n, len(row["source_text"]))


class ReferenceReader:
    """Keeps the latest file open."""

    def __init__(self, is_key: bool, needs_syntax: bool) -> None:
        self._is_key, self._needs_syntax = is_key, needs_syntax
        self._path: str | None = None
        self._file: BinaryIO | None = None
        self._table: Any = None

    def read(self, reference: Reference, key: Document | None = None) -> Record:
        record = (
            self._read_row(reference) if reference.format is None else self._read(reference, key)
        )
        if reference.links is None:
            return record
        return replace(
            record, coreference=replace(record.coreference, links=reference.links.read())
        )

    def _turn_to(self, path: str) -> None:
        if path != self._path:
            self.close()
            self._path = path

    def _text_at(self, path: str, offset: int, size: int) -> str:
        self._turn_to(path)
        self._file = self._file or storage.open_file(path)
        self._file.seek(offset)
        return decode(self._file.read(size))

    def _conversation(self, reference: Reference, key: Document | None) -> str:
        """With the speakers' labels only if the key has them among its words."""
        rows = [jsonlines.load(self._text_at(*place)) for place in reference.rows]
        fields = joined(rows, reference.name, with_labels=True)
        if key is None or "".join(key.words) != "".join(fields["text"].split()):
            fields = joined(rows, reference.name, with_labels=False)
        return json.dumps(fields)

    def _read(self, reference: Reference, key: Document | None) -> Record:
        assert reference.format is not None
        try:
            if reference.rows:
                text = self._conversation(reference, key)
            else:
                text = self._text_at(reference.readable_at, reference.offset, reference.size)
            raw = RawDocument(text, lambda: reference.name, reference.declarations, self._is_key)
            parsed = FORMATS[reference.format].parse(raw._replace(needs_syntax=self._needs_syntax))
        except InputError as error:
            raise reference.error(error.cause, error.line) from None
        return Record(*parsed, Source(reference.path, reference.format, text))

    def _read_row(self, reference: Reference) -> Record:
        from coref_lib.formats.records import records_in
        from coref_schemas.records import DOCUMENTS

        from ..files.tables import read_table

        self._turn_to(reference.readable_at)
        if self._table is None:
            self._table = read_table(reference.path, DOCUMENTS)
        return next(records_in(self._table.slice(reference.offset, 1)))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        self._path = self._file = self._table = None
