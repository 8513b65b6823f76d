"""Arrow types of what `predict` adds to a user's rows. Offsets count characters."""

import pyarrow as pa

_BOUNDS = [("start", pa.int32()), ("end", pa.int32())]
_CONFIDENCE = ("confidence", pa.float64())
_MENTION = pa.struct([*_BOUNDS, ("text", pa.string()), _CONFIDENCE])
_NAMED = [("name", pa.string()), ("type", pa.string())]
_ENTITY = pa.struct([*_NAMED, ("representative", _MENTION), ("mentions", pa.list_(_MENTION))])
_TEXTS = [("text", pa.string()), ("replacement", pa.string())]
_EDIT = pa.struct([*_BOUNDS, *_TEXTS, ("source", pa.struct(_BOUNDS)), _CONFIDENCE])
_SPEAKER = [("speaker", pa.int32()), ("speaker_name", pa.string())]
_QUOTATIONS = pa.list_(pa.struct([*_BOUNDS, ("text", pa.string()), *_SPEAKER, _CONFIDENCE]))

# A column that is not listed here has the type of its values. So has `document`, the input's id.
TABLE = {"entities": pa.list_(_ENTITY), "quotations": _QUOTATIONS}
REWRITTEN_TABLE = {
    "entities": pa.list_(_ENTITY),
    "resolved_text": pa.string(),
    "edits": pa.list_(_EDIT),
    "quotations": _QUOTATIONS,
}
ENTITIES = {
    "document": pa.null(),
    "entity": pa.int32(),
    **dict(_NAMED),
    "aliases": pa.list_(pa.string()),
    "count": pa.int32(),
}
CHUNKS = {
    "document": pa.null(),
    "chunk": pa.int32(),
    **dict(_BOUNDS),
    **dict.fromkeys(["text", "resolved_text"], pa.string()),
    "entities": pa.list_(pa.string()),
}
