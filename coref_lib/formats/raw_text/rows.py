"""Raw text as a row from a warehouse: an id, a text, and any other fields."""

import base64
import json
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from coref_lib.documents import limits
from coref_lib.documents.batches import Batch, Rejection, Remark
from coref_lib.documents.document import Coreference, Document, Record, Source
from coref_lib.documents.treebank_notation import AS_WRITTEN
from coref_lib.formats.annotated import jsonlines
from coref_lib.formats.files import Columns
from coref_lib.markup.languages import MARKUPS, PLAIN, prose_of
from coref_lib.runtime.errors import InputError, printable, quoted

_OF_ROWS = {"jsonl", *MARKUPS}


class TypedRow(dict[str, Any]):
    """A row from Parquet. Its cells, each a column and a place in it, keep their exact types."""

    cells: dict[str, tuple[Any, int]]


def is_raw(fields: Mapping[str, Any], columns: Columns, needs_chains: bool = True) -> bool:
    """Whether a row is text alone, without words or chains of its own."""
    chains = [value for name in jsonlines.CHAIN_FIELDS if type(value := fields.get(name)) is list]
    are_chains = [all(type(chain) is list for chain in value) for value in chains]
    if columns.text != "text":
        return True
    if any(are_chains):  # a key's text is read as it stands, unless its markup is named
        has_words = (
            bool(fields.keys() & {"sentences", "tokens"}) or type(fields.get("text")) is list
        )
        return bool(columns.markup) and not (needs_chains or has_words)
    return not _are_its_words(fields.get("sentences", fields.get("tokens")), fields)


def _are_its_words(value: Any, fields: Mapping[str, Any]) -> bool:
    """Beside a text, a column of that name may as well hold counts, ids or whole sentences."""
    if type(value) is not list or "text" not in fields:
        return type(value) is list
    is_nested = "sentences" in fields or any(type(item) is list for item in value)
    if not (value and all(type(item) is (list if is_nested else str) for item in value)):
        return False
    words = [word for sentence in value for word in sentence] if is_nested else value
    if not (all(type(word) is str for word in words) and isinstance(fields["text"], str)):
        return False
    written = "".join(AS_WRITTEN.get(word, word) for word in words)
    return "subtoken_map" in fields or _letters(written) == _letters(fields["text"])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def missing_column(name: str, flag: str, present: list[str]) -> str:
    shown = ", ".join(map(quoted, present[:8]))
    advice = f"name one of {shown} with {flag}" if flag else f"it has {shown}"
    return f"there is no column {quoted(name)}; {advice}"


def as_json(value: Any) -> Any:
    """A value of any column type, as strict JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def checked_text(text: str) -> str:
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(f"the text has more than {limits.TEXT_CHARACTERS:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(
            "the text has half of a surrogate pair, which is not a character"
        ) from None
    return text


def text_in(row: Mapping[str, Any], column: str) -> str | None:
    value = row.get(column)
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            raise InputError(f"the bytes in {quoted(column)} are not UTF-8") from None
    if isinstance(value, str):
        return checked_text(value)
    if as_json(value) not in (None, "nan", "NaT", "<NA>"):  # data frames have these for null
        raise InputError(f"{quoted(column)} should be a string or null, not {quoted(str(value))}")
    return None


def _id_column(row: Mapping[str, Any], columns: Columns) -> str | None:
    names = (columns.id,) if columns.id else ("id", *jsonlines.NAME_FIELDS)
    return next((name for name in names if row.get(name) not in (None, "")), None)


def name_in(row: Any, columns: Columns) -> str | None:
    """For the rejection of what may not even be a row."""
    column = _id_column(row, columns) if isinstance(row, Mapping) else None
    return printable(str(as_json(row[column]))) if column else None


def record_of(
    row: Mapping[str, Any],
    columns: Columns,
    default_name: Callable[[], str],
    path: str = "",
    offset: int | None = None,
    line_number: int | None = None,
) -> Record:
    """A document with no words yet. Its source is the row as a line with `id` and `text`."""
    id_column = _id_column(row, columns)
    if columns.id and columns.id not in row:
        raise InputError(missing_column(columns.id, "--id-column", list(row)))
    given_id = default_name() if id_column is None else as_json(row[id_column])
    if isinstance(given_id, list | dict):
        raise InputError("a document's id should be a string or an integer")
    text = text_in(row, columns.text)
    fields = {"id": given_id, "text": text}
    for name, value in row.items():
        if name not in jsonlines.WRITTEN_FIELDS:
            fields[name] = text if name == columns.text else as_json(value)
        elif name not in (id_column, columns.text):
            fields[f"input_{name}"] = as_json(value)
    metadata = jsonlines.metadata_in({k: v for k, v in fields.items() if k != columns.text})
    document = unparsed(str(given_id), text or "", columns.markup, metadata)
    line = json.dumps(fields, ensure_ascii=False, check_circular=False) + "\n"
    format = columns.markup if columns.markup and columns.markup in MARKUPS else "jsonl"
    return Record(document, Coreference([]), Source(path, format, line, offset, row, line_number))


def with_remark(record: Record, columns: Columns | None) -> Iterator[Record | Remark]:
    """Warehouses leave a null text out of its row, but the name may as well be misspelt."""
    yield record
    if columns and isinstance(row := record.source.element, dict) and columns.text not in row:
        yield Remark(str(InputError(_without_a_text(columns), record.source.path)))


def _without_a_text(columns: Columns) -> str:
    return f"some rows have no {quoted(columns.text)}, and are taken as empty"


def unparsed(name: str, text: str, markup: str | None, metadata: dict[str, str]) -> Document:
    from coref_lib.formats.raw_text.transcripts import conversation_in

    prose = prose_of(text, markup)
    if markup != PLAIN:
        prose = conversation_in(prose.text if prose else text, prose) or prose
    return Document(
        name, [], [], metadata=metadata, raw_text=prose.text if prose else text, prose=prose
    )


def given_fields(source: Source) -> dict[str, Any]:
    """Those of a row or of a line of JSON, which its reader has checked. Others have none."""
    return json.loads(source.text.strip()) if source.format in _OF_ROWS else {}


def read_elements(elements: Any, columns: Columns) -> Batch[Record]:
    """Each record and rejection has its element in its source."""
    records, rejections = [], []
    for element in elements:
        try:
            record = record_of(row := _as_row(element, columns), columns, str)
            if columns.text not in row:
                warnings.warn(_without_a_text(columns), stacklevel=1)
            records.append(replace(record, source=record.source._replace(element=element)))
        except Exception as error:
            source = Source("", "", "", element=element)
            rejections.append(Rejection.of(error, "")._replace(source=source))
    return Batch("", records, rejections=tuple(rejections))


def _as_row(element: Any, columns: Columns) -> Mapping[str, Any]:
    if isinstance(element, str):
        return {columns.text: element}
    row = element._asdict() if hasattr(element, "_asdict") else element
    if not isinstance(row, Mapping):
        raise InputError("an element should be a string, a dict or a named tuple")
    return row
