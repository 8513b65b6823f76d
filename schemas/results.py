"""Arrow types of what `predict` adds to a user's rows. Offsets count characters."""

import pyarrow as pa

_BOUNDS = [("start", pa.int32()), ("end", pa.int32())]
_TEXT, _CONFIDENCE = ("text", pa.string()), ("confidence", pa.float64())
_MENTION = [*_BOUNDS, _TEXT, _CONFIDENCE]
_NAMED = [("name", pa.string()), ("type", pa.string())]
_SPEAKER = [("speaker", pa.int32()), ("speaker_name", pa.string())]


def table(has_edits: bool, are_turns: bool) -> dict[str, pa.DataType]:
    """The turns of a conversation number their entities, and say in which row a span lies."""
    number, row = [("entity", pa.int32())] * are_turns, [("row", pa.string())] * are_turns
    mentions = ("mentions", pa.list_(pa.struct(_MENTION)))
    entity = [*number, *_NAMED, ("representative", pa.struct(_MENTION + row)), mentions]
    change = [("replacement", pa.string()), ("source", pa.struct(_BOUNDS + row))]
    edits = pa.list_(pa.struct([*_BOUNDS, _TEXT, *change, _CONFIDENCE]))
    return {
        "entities": pa.list_(pa.struct(entity)),
        **({"resolved_text": pa.string(), "edits": edits} if has_edits else {}),
        "quotations": pa.list_(pa.struct([*_BOUNDS, _TEXT, *_SPEAKER, _CONFIDENCE])),
    }


# A column that is not listed here has the type of its values. So has `document`, the input's id.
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
