"""The table of `--names`, in any of the formats that rows of text come in."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, PassedOver, Rejection
from coref_lib.documents.document import KnownName, Record
from coref_lib.entities.entity_types import TYPES, type_called
from coref_lib.entities.summaries import id_of
from coref_lib.formats import files
from coref_lib.formats.decoding import utf8_blocks
from coref_lib.formats.files import Columns, Piece, Utf8File, ending, is_parquet, named_as
from coref_lib.formats.raw_text.rows import as_json, checked_text
from coref_lib.formats.reading import read_text
from coref_lib.markup.languages import PLAIN
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.runtime.errors import InputError, quoted
from coref_lib.runtime.stored_files import ReadFile, read_required

_COLUMNS = Columns(text="name", markup=PLAIN, were_named=True, text_flag="")
_TABLES = files.SPREADSHEET, files.JSON, files.JSON_LINES, files.PARQUET
_NO_TABLE = "names go in a .csv, .tsv, .json, .jsonl or .parquet table with the column 'name'"
_SINGULARS = {"alias": "aliases", "pronoun": "pronouns"}
_THIRD_PERSON = "he", "she", "it", "they"
_UNSTATED = "", "any", "all", "any/all", "none", "unknown", "n/a", "na", "-"
_NAME_THE_ENCODING = re.compile("; name the file's encoding.*")  # which would be the texts' too
_NEOPRONOUNS = re.compile(r"[a-z]{2,}( ?/ ?[a-z]{2,})+")


def read_names(
    path: str | None, read: ReadFile, encoding: str | None = None
) -> tuple[KnownName, ...] | None:
    """One bad row refuses the table, since every document would be resolved without it."""
    if path is None:
        return None
    lines: dict[KnownName, int | None] = {}
    for row, line in _rows(read_required(path, "names", read), path, encoding):
        try:
            lines.setdefault(_known_name(row), line)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        if len(lines) > limits.KNOWN_NAMES:
            raise InputError(f"the table has more than {limits.KNOWN_NAMES:,} names", path)
    by_id, namesakes = dict[str, KnownName](), Counter[str]()
    for known, line in lines.items():
        namesakes[known.name] += 1
        id = known.id or id_of(known.name, namesakes[known.name])
        if id in by_id:
            cause = f"an earlier row has the id {quoted(id)} too; list other names as aliases"
            raise InputError(cause, path, line)
        by_id[id] = known._replace(id=id)
    return tuple(by_id.values())


def _read(data: bytes, piece: Piece) -> Iterator[Record | Aside]:
    if is_parquet(data):
        from coref_lib.formats.raw_text.parquet import read_rows

        return read_rows(io.BytesIO(data), piece)
    if named_as(piece.path) not in _TABLES and ending(piece.path).lower() != ".txt":
        raise InputError(_NO_TABLE)
    blocks = partial(utf8_blocks, path=piece.path, is_checked=True, encoding=piece.encoding)
    return read_text(piece, Utf8File(piece.path, lambda at: blocks(io.BytesIO(data), start=at)))


def _rows(
    data: bytes, path: str, encoding: str | None
) -> Iterator[tuple[Mapping[str, Any], int | None]]:
    """Each with its line, or else its number."""
    try:
        items = _read(data, Piece(path, "named", columns=_COLUMNS, encoding=encoding))
        for number, item in enumerate(items, 1):
            if isinstance(item, Rejection):
                raise item.error()
            if isinstance(item, PassedOver) or (isinstance(item, Record) and _is_prose(item)):
                raise InputError(_NO_TABLE)
            if isinstance(item, Record):
                row: Any = item.source.element
                yield row, item.source.line or number
    except InputError as error:
        cause = _NAME_THE_ENCODING.sub("; save the table as UTF-8", error.cause)
        raise InputError(cause, path, error.line) from None


def _is_prose(record: Record) -> bool:
    row = record.source.element
    return not isinstance(row, Mapping) or row.keys() == {"id", "text"}


def _known_name(row: Mapping[str, Any]) -> KnownName:
    columns = (name.strip().casefold() for name in row)
    cells = {_SINGULARS.get(name, name): v for name, v in zip(columns, row.values(), strict=True)}
    name, id, type = (_text(cells.get(column), column) for column in ("name", "id", "type"))
    if not any(map(str.isalnum, name)):
        raise InputError("the row has no name")
    if type and not type_called(type):
        raise InputError(f"the type {quoted(type)} is none of {', '.join(TYPES)}")
    aliases, pronouns = (_listed(cells.get(column), column) for column in ("aliases", "pronouns"))
    return KnownName(id, name, aliases, type_called(type), _families("/".join(pronouns)))


def _text(cell: Any, column: str) -> str:
    value = cell.decode(errors="surrogateescape") if isinstance(cell, bytes) else as_json(cell)
    if isinstance(value, list | dict):
        raise InputError(f"{quoted(column)} should be text, not {quoted(str(value))}")
    if isinstance(value, float) and value.is_integer():  # as a data frame saves ids among nulls
        value = int(value)
    return "" if value is None else " ".join(checked_text(str(value)).split())


def _listed(cell: Any, column: str) -> tuple[str, ...]:
    """A list, one that was saved as text in brackets, or text divided by semicolons."""
    if not isinstance(cell, list):
        cell = re.sub(r"[|\n]", ";", cell) if isinstance(cell, str) and cell[:1] != "[" else cell
        is_a_list = (text := _text(cell, column)).startswith("[") and text.endswith("]")
        cell = _saved_list(text) if is_a_list else text.split(";")
    return tuple(dict.fromkeys(filter(None, (_text(item, column) for item in cell))))


def _saved_list(text: str) -> list[Any]:
    import yaml  # which reads the lists of JSON, of Python and of DuckDB

    try:
        return list(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{quoted(text)} is not a list; separate its items with ;") from None


def _families(given: str) -> tuple[str, ...]:
    """Pronouns such as xe/xem are neither he nor she, and so count as they."""
    text = given.lower()
    if text in _UNSTATED:
        return ()
    unlisted = "they" if _NEOPRONOUNS.fullmatch(text) else None
    found = {PRONOUNS.get(word, unlisted) for word in re.findall(r"\w+", text) if word != "or"}
    if not found or not found <= {*_THIRD_PERSON}:
        cause = "are not in a form such as she/her, he/him, they/them or it"
        raise InputError(f"the pronouns {quoted(given)} {cause}")
    return tuple(family for family in _THIRD_PERSON if family in found)
