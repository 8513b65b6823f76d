"""Raw text as one JSON array, of rows or of strings."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from coref_lib.documents import limits
from coref_lib.documents.batches import Aside, Rejection
from coref_lib.documents.document import Record, Source
from coref_lib.formats.annotated import jsonlines
from coref_lib.formats.annotated.format import RawDocument
from coref_lib.formats.files import Piece, Utf8File, decode_exactly, ending, is_piped
from coref_lib.formats.raw_text.rows import is_raw, missing_column, name_in, record_of, with_remark
from coref_lib.runtime.errors import InputError

_OF_ROWS = re.compile(r'\s*(\[\s*\{\s*"|\{[ \t\r]*\n\s*")')  # a single row may stand alone
_WRAPPED = re.compile(r'\s*\{\s*"[^[]{0,500}\[\s*\{')
_OF_STRINGS = re.compile(r'\s*\[\s*["\]]')


def is_json_array(opening: str, path: str) -> bool:
    is_one_value = "\n" not in opening.strip() and (
        is_piped(path) or ending(path).lower() == ".json"
    )
    if is_one_value and _WRAPPED.match(opening):
        return True
    return bool(_OF_ROWS.match(opening) or (_OF_STRINGS.match(opening) and not is_piped(path)))


def _items(data: bytes, column: str) -> list[Any]:
    try:
        value = json.loads(decode_exactly(data))
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON at character {error.colno}: {error.msg}"
        raise InputError(cause.removesuffix(" starting at"), line=error.lineno) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or has too long a number") from None
    if isinstance(value, list):
        return value
    lists = [inner for inner in value.values() if isinstance(inner, list) and inner]
    tables = [rows for rows in lists if isinstance(rows[0], dict)]
    is_wrapped = len(tables) == 1 and {column, "sentences", "tokens"}.isdisjoint(value)
    return tables[0] if is_wrapped else [value]  # as an API's {"data": [...]} is


def read_array(piece: Piece, content: Utf8File) -> Iterator[Record | Aside]:
    """Each piece takes its share of the rows. A rejection's line is its row's number, from 1."""
    assert piece.columns is not None
    column = piece.columns.text
    too_large = f"a JSON array may have {limits.DOCUMENT_BYTES >> 20} MiB; save it as JSON Lines"
    data = b""
    try:
        items = _items(data := content.whole(limits.DOCUMENT_BYTES, too_large), column)
    except InputError as error:
        names = column, "sentences", "tokens"
        may_have_texts = not data or any(f'"{name}"'.encode() in data for name in names)
        if piece.start:  # a fault of the whole file counts once
            return
        if (
            piece.kind == "named"
            or may_have_texts
            or _OF_STRINGS.match(data[:99].decode("latin-1"))
        ):
            raise
        yield piece.unusable(error.cause)  # such as a program's settings, with comments
        return
    rows = [{column: item} if isinstance(item, str) else item for item in items]
    present = list(dict.fromkeys(name for row in rows if isinstance(row, dict) for name in row))
    if rows and {column, "sentences", "tokens"}.isdisjoint(present):
        if piece.start == 0:
            yield piece.unusable(missing_column(column, piece.columns.text_flag, present))
        return
    for number, row in enumerate(rows, 1):
        if piece.holds((number - 1) * len(data) // len(rows)):
            try:
                yield from with_remark(_record(row, piece, number), piece.columns)
            except Exception as error:
                yield Rejection.of(error, piece.path, number, name_in(row, piece.columns))


def _record(row: Any, piece: Piece, number: int) -> Record:
    assert piece.columns is not None
    if not isinstance(row, dict):
        raise InputError("each item of the array should be an object or a string")
    line, name = json.dumps(row) + "\n", partial(piece.default_name, number)
    if is_raw(jsonlines.load(line), piece.columns):
        return record_of(row, piece.columns, name, piece.path)
    raw = RawDocument(line, name, needs_chains=piece.needs_chains)
    return Record(*jsonlines.parse(raw), Source(piece.path, "jsonl", line))
