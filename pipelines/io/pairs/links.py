"""A system's antecedent file, copied to scratch so that a worker can read one document's links."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from coref_lib.documents.document import Link, Span
from coref_lib.formats.link_files import links_in_lines, links_in_table
from coref_lib.formats.parquet_rows import is_parquet
from coref_lib.metrics.pairing import Name
from coref_lib.runtime.errors import InputError

from ..files import decoding, storage
from ..files.manifests import read_manifest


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
