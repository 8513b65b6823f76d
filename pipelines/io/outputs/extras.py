"""What `predict` can write beside the documents: how each is made, sharded and delivered."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from coref_lib.documents.document import Record
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.antecedents import antecedent_lines, antecedents_table
from coref_lib.formats.output.rendering import for_a_terminal
from coref_lib.formats.output.rows import mention_rows, table_rows
from coref_schemas.records import ANTECEDENTS, ENTITY_MENTIONS

from ..files import storage
from ..files.tables import join_tables, write_table
from ..work.progress import warn
from .row_files import RowFile
from .text_folder import brat_rows, text_rows, write_texts


class Extra(NamedTuple):
    parts_of: Callable[[Resolution], Iterable[Any]]
    write_shard: Callable[[list[Any], str], None]  # a batch's parts, and the path for them
    join: Callable[[list[str], str], None] | None = None  # the shards, and the path for the whole
    target: str | None = None  # without one, the shards stay where they are
    is_by_row: bool = False  # it has the input's own rows, even where they are resolved together


def _record(resolution: Resolution) -> Iterator[Record]:
    yield resolution.record


def _lines_of_links(resolution: Resolution) -> Iterator[str]:
    yield antecedent_lines(resolution.record)


def _write_text(parts: list[str], path: str) -> None:
    storage.write(path, "".join(parts).encode())


def _write_decisions(records: list[Record], path: str) -> None:
    write_table(antecedents_table(records), f"{path}.parquet")


def _write_mentions(rows: list[Any], path: str) -> None:
    write_table(pa.Table.from_pylist(rows, ENTITY_MENTIONS), f"{path}.parquet")


def print_shards(shards: list[str]) -> None:
    for shard in shards:
        with storage.open_file(shard) as file:
            shutil.copyfileobj(file, sys.stdout.buffer)  # UTF-8, whatever the locale
        sys.stdout.buffer.flush()


def decisions(target: str | None) -> Extra:
    return Extra(_record, _write_decisions, partial(join_tables, schema=ANTECEDENTS), target)


def mentions(target: str | None) -> Extra:
    return Extra(
        mention_rows, _write_mentions, partial(join_tables, schema=ENTITY_MENTIONS), target
    )


def links(target: str) -> Extra:
    return Extra(_lines_of_links, _write_text, storage.concatenate, target)


def tagged() -> Extra:
    return Extra(for_a_terminal, _write_text)


def rows(rows_of: Callable[[Resolution], Iterable[Any]], file: RowFile) -> Extra:
    return Extra(rows_of, file.write_shard, file.join, file.path, is_by_row=rows_of is table_rows)


def page(target: str, language: str) -> Extra:
    from coref_lib.report.reading import page_lines

    return Extra(page_lines, _write_text, partial(_write_page, language=language), target)


def _write_page(shards: list[str], target: str, language: str) -> None:
    from coref_lib.report.reading import MOST_DOCUMENTS, reading_page

    def lines(first: int) -> Iterator[str]:
        every = (line for shard in shards for line in storage.read(shard).splitlines())
        return map(bytes.decode, islice(every, first, None, 2))

    names = lines(0)
    shown, left_out = list(map(json.loads, islice(names, MOST_DOCUMENTS))), sum(1 for _ in names)
    with storage.create(target) as file:
        for part in reading_page(shown, islice(lines(1), MOST_DOCUMENTS), left_out, language):
            file.write(part.encode())
    if left_out:
        warn(
            [f"--html shows the first {MOST_DOCUMENTS:,} documents, and not the other {left_out:,}"]
        )


def texts(folder: str, is_brat: bool = False) -> Extra:
    rows_of, join = brat_rows if is_brat else text_rows, partial(write_texts, is_brat=is_brat)
    return Extra(rows_of, RowFile(".jsonl", {}).write_shard, join, folder)
