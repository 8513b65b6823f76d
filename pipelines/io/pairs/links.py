"""A system's antecedent file, copied to scratch so that a worker can read one document's links."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from coref_lib.documents.document import Link, Span
from coref_lib.formats.link_files import parse_line
from coref_lib.metrics.pairing import Name
from coref_lib.runtime.errors import InputError

from ..files import decoding, storage

_LINE = re.compile(rb"\n")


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


def _from_lines(path: str) -> Iterator[tuple[Name, Link]]:
    for number, (_, data) in enumerate(decoding.pieces(path, _LINE), 1):
        try:
            if line := decoding.decode(data).strip():
                yield parse_line(line)
        except InputError as error:
            raise InputError(error.cause, path, number) from None


def _from_records(path: str) -> Iterator[tuple[Name, Link]]:
    from coref_schemas.records import ANTECEDENTS

    from ..files.tables import read_table

    for batch in read_table(path, ANTECEDENTS).to_batches(10_000):
        for name, a, b, c, d, score in zip(*batch.to_pydict().values(), strict=True):
            yield (name, None), Link(Span(a, b), None if c is None else Span(c, d), score)


def store_links(path: str, copy: str) -> dict[Name, StoredLinks]:
    if not storage.is_file(path):
        raise InputError("no such file", path)
    is_parquet = next(decoding.blocks(path), b"").startswith(b"PAR1")
    offsets: dict[Name, list[int]] = {}
    with storage.create(copy) as file:
        for name, run in groupby(
            (_from_records if is_parquet else _from_lines)(path), lambda x: x[0]
        ):
            offsets.setdefault(name, []).append(file.tell())
            file.write(json.dumps([link for _, link in run]).encode() + b"\n")
    return {name: StoredLinks(copy, tuple(found)) for name, found in offsets.items()}
