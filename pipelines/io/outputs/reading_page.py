"""The files of `--html`: a page, and a folder beside it if one file cannot hold the documents."""

import os
from collections.abc import Iterable
from itertools import chain, islice

from ..files import storage

PAGE_KIND = "page"
_MOST_PARTS = 8  # in one file, all of which a browser reads before it shows anything


def folder_beside(page: str) -> str:
    return f"{page}.files"


def write_page(shards: list[str], target: str, language: str) -> None:
    from coref_lib.report.reading import page_beside, page_holding, parts_of

    parts = parts_of(line for shard in shards for line in storage.read(shard).splitlines())
    firsts = list(islice(parts, _MOST_PARTS + 1))
    if len(firsts) <= _MOST_PARTS:
        _write(page_holding(firsts, language), target)
        return
    folder, sizes = folder_beside(target), []
    for part in chain(firsts, parts):
        sizes.append(part.size)
        for name, script in part.scripts():
            storage.write(storage.join(folder, name), script)
    _write(page_beside(os.path.basename(folder), sizes, language), target)


def _write(pieces: Iterable[str], target: str) -> None:
    with storage.create(target) as file:
        for piece in pieces:
            file.write(piece.encode())
