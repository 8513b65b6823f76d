"""What `predict` can write beside the documents: how each is made, sharded and delivered."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from coref_lib.documents.document import Record
from coref_lib.entities.resolution import Resolution
from coref_lib.formats.antecedents import antecedent_lines, antecedents_table
from coref_lib.formats.output.arrow import Types
from coref_lib.formats.output.passages import chunk_rows, quotation_rows, sentence_rows
from coref_lib.formats.output.rendering import for_a_terminal
from coref_lib.formats.output.rows import entity_rows, mention_rows, table_rows
from coref_schemas import records
from coref_schemas.records import ANTECEDENTS, ENTITY_MENTIONS

from ..files import storage
from ..files.tables import join_tables, write_table
from .reading_page import write_page
from .row_files import RowFile
from .text_folder import brat_rows, text_rows, write_texts

SUMMARIES, CORPUS_ENTITIES = "summaries", "corpus-entities"


class Extra(NamedTuple):
    parts_of: Callable[[Resolution], Iterable[Any]]
    write_shard: Callable[[list[Any], str], None]  # a batch's parts, and the path for them
    join: Callable[[list[str], str], None] | None = None  # the shards, and the path for the whole
    target: str | None = None  # without one, the shards stay where they are
    is_by_row: bool = False  # it has the input's own rows, even where they are resolved together
    has_ids: bool = False  # of corpus entities, if those are asked for
    # What a batch needs that has only later rows of a conversation.
    later_parts_of: Callable[[Resolution], Iterable[Any]] = lambda _: ()


def extras_for(
    paths: Mapping[str, str],
    is_folder: bool,
    show: bool,
    row_types: Types,
    language: str,
    has_ids: bool,
) -> dict[str, Extra]:
    """`paths` are by their flags. A folder for `--out` has decisions and mentions in any case."""
    found, links = {}, paths.get("antecedents", "")
    decisions = links if links.endswith(".parquet") else None
    if is_folder or decisions:
        join = partial(join_tables, schema=ANTECEDENTS)
        found["antecedents"] = Extra(lambda it: [it.record], _write_decisions, join, decisions)
    of_entities, of_passages = (records.OF_ENTITIES, records.OF_PASSAGES) if has_ids else ({}, {})
    if path := paths.get("corpus_entities"):
        found[SUMMARIES] = Extra(_summaries, _write_summaries, later_parts_of=_uncounted_summaries)
        # Its shards are written once the corpus is linked.
        table = RowFile(path, records.CORPUS_ENTITIES)
        found[CORPUS_ENTITIES] = Extra(lambda _: (), lambda *_: None, table.join, path)
    of_mentions = {field.name: field.type for field in ENTITY_MENTIONS} | of_entities
    if is_folder:
        write = partial(_write_mentions, schema=pa.schema(of_mentions, ENTITY_MENTIONS.metadata))
        found["mentions"] = Extra(mention_rows, write, has_ids=True)
    if links and not decisions:
        found["links"] = Extra(_lines_of_links, _write_text, storage.concatenate, links)
    if show:
        found["tagged"] = Extra(for_a_terminal, _write_text)
    for name, rows_of, types in (
        ("table", table_rows, row_types),
        ("entities", entity_rows, records.ENTITIES | of_entities),
        ("chunks", chunk_rows, records.CHUNKS | of_passages),
        ("sentences", sentence_rows, records.SENTENCES | of_passages),
        ("quotations", quotation_rows, records.QUOTATIONS | of_entities),
        ("mentions", mention_rows, of_mentions),
    ):
        if name in paths:
            file = RowFile(paths[name], types)
            extra = Extra(rows_of, file.write_shard, file.join, file.path, name == "table", True)
            found[f"{name}-as-{file.shard_format}"] = extra
    for name, texts_of in (("texts", text_rows), ("brat", brat_rows)):
        if name in paths:
            join = partial(write_texts, is_brat=name == "brat")
            found[name] = Extra(texts_of, RowFile(".jsonl", {}).write_shard, join, paths[name])
    if "html" in paths:
        from coref_lib.report.reading import page_lines

        join = partial(write_page, language=language)
        found["page"] = Extra(page_lines, _write_text, join, paths["html"], has_ids=True)
    return found


def _lines_of_links(resolution: Resolution) -> Iterator[str]:
    yield antecedent_lines(resolution.record)


def _write_text(parts: list[str], path: str) -> None:
    storage.write(path, "".join(parts).encode())


def _write_decisions(resolved: list[Record], path: str) -> None:
    write_table(antecedents_table(resolved), f"{path}.parquet")


def _write_mentions(rows: list[Any], path: str, schema: pa.Schema) -> None:
    write_table(pa.Table.from_pylist(rows, schema), f"{path}.parquet")


def _summaries(resolution: Resolution) -> Iterator[list[Any]]:
    yield list(filter(None, resolution.summaries))


def _uncounted_summaries(resolution: Resolution) -> Iterator[list[Any]]:
    yield [summary._replace(mentions=0) for summary in resolution.summaries if summary]


def _write_summaries(documents: list[Any], path: str) -> None:
    storage.write(path, json.dumps(documents).encode())


def print_shards(shards: list[str]) -> None:
    for shard in shards:
        with storage.open_file(shard) as file:
            shutil.copyfileobj(file, sys.stdout.buffer)  # UTF-8, whatever the locale
        sys.stdout.buffer.flush()
