"""Raw text as a row from a warehouse: an id, a text, and any other fields."""

import base64
import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from coref_lib.documents import limits
from coref_lib.documents.document import Coreference, Document, Record, Source
from coref_lib.formats import jsonlines
from coref_lib.runtime.errors import InputError, quoted


class Columns(NamedTuple):
    id: str | None = None  # by default, any of the usual names
    text: str = "text"


def is_raw(fields: Mapping[str, Any], columns: Columns) -> bool:
    """Whether a row is text alone, without words or chains of its own."""
    has_words = any(type(fields.get(name)) is list for name in ("sentences", "tokens"))
    chains = (value for name in jsonlines.CHAIN_FIELDS if type(value := fields.get(name)) is list)
    has_chains = any(all(type(chain) is list for chain in value) for value in chains)
    return columns.text != "text" or not (has_words or has_chains)


def missing_column(name: str, flag: str, present: list[str]) -> str:
    shown = ", ".join(map(quoted, present[:8]))
    return f"there is no column {quoted(name)}; name one of {shown} with {flag}"


def _as_json(value: Any) -> Any:
    """A value of any column type, as strict JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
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
        raise InputError("the text has half of a surrogate pair, which is no character") from None
    return text


def _text(row: Mapping[str, Any], column: str) -> str | None:
    value = row.get(column)
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            raise InputError(f"the bytes in {quoted(column)} are not UTF-8") from None
    if _as_json(value) is None:  # data frames have NaN for a missing text
        return None
    if not isinstance(value, str):
        raise InputError(f"{quoted(column)} should be a string or null, not {quoted(str(value))}")
    return checked_text(value)


def record_of(
    row: Mapping[str, Any],
    columns: Columns,
    default_name: Callable[[], str],
    path: str = "",
    offset: int | None = None,
) -> Record:
    """A document with no words yet. Its source is the row as a line with `id` and `text`."""
    names = (columns.id,) if columns.id else ("id", *jsonlines.NAME_FIELDS)
    id_column = next((name for name in names if row.get(name) not in (None, "")), None)
    if columns.id and columns.id not in row:
        raise InputError(missing_column(columns.id, "--id-column", list(row)))
    given_id = default_name() if id_column is None else _as_json(row[id_column])
    if isinstance(given_id, list | dict):
        raise InputError("a document's id should be a string or an integer")
    text = _text(row, columns.text)
    fields = {"id": given_id, "text": text}
    for name, value in row.items():
        if name not in jsonlines.WRITTEN_FIELDS:
            fields[name] = text if name == columns.text else _as_json(value)
        elif name not in (id_column, columns.text):
            fields[f"input_{name}"] = _as_json(value)
    metadata = jsonlines.metadata_in({k: v for k, v in fields.items() if k != columns.text})
    document = Document(str(given_id), [], [], metadata=metadata, raw_text=text or "")
    line = json.dumps(fields, ensure_ascii=False) + "\n"
    return Record(document, Coreference([]), Source(path, "jsonl", line, offset))
