"""Arrow schemas of the stored records. Offsets count a document's words; ends are exclusive."""

from collections.abc import Sequence

import pyarrow as pa

from . import RECORDS_VERSION

VERSION_KEY = b"coref_records_version"
_STRINGS = pa.list_(pa.string())
_INTEGERS = pa.list_(pa.int32())
_PHRASES = pa.list_(pa.struct([("label", pa.string()), ("start", pa.int32()), ("end", pa.int32())]))
_SPAN_FIELDS = [("start", pa.int32()), ("end", pa.int32()), ("nodes", pa.list_(pa.int64()))]


def _numbers(names: str) -> pa.StructType:
    return pa.struct([(name, pa.int32()) for name in names.split()])


# What the kernels compare between two mentions. Strings are numbered within their document.
MENTION_ROW = pa.struct(
    [
        *_numbers("start end head_word head_start head_end sentence type name_class"),
        *_numbers("string head speaker agreement letters initials"),
        *((name, pa.uint64()) for name in ("word_bits", "head_bits", "modifier_bits")),
    ]
)
# The rows of a model file: its non-zero weights.
WEIGHTS = pa.schema([("slot", pa.int32()), ("weight", pa.float32())])
# The one row of a parser's file: a signed byte for each weight, and any glossary as JSON.
PARSER = pa.schema([("weights", pa.binary()), ("glossary", pa.binary())])
_BOUNDS = [("start", pa.int32()), ("end", pa.int32())]
_TEXT, _CONFIDENCE = ("text", pa.string()), ("confidence", pa.float64())
_MENTION = [*_BOUNDS, _TEXT, _CONFIDENCE]
_NAMED = [("name", pa.string()), ("type", pa.string())]
_SPEAKER = [("speaker", pa.int32()), ("speaker_name", pa.string())]


def _edits(of_source: list[tuple[str, pa.DataType]]) -> pa.DataType:
    change = [("replacement", pa.string()), ("source", pa.struct(_BOUNDS + of_source))]
    return pa.list_(pa.struct([*_BOUNDS, _TEXT, *change, _CONFIDENCE]))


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
    **dict.fromkeys(["id", "title"], pa.string()),
    "headings": pa.list_(pa.string()),
    "edits": _edits([]),
}
SENTENCES = {
    "document": pa.null(),
    "sentence": pa.int32(),
    **{name: CHUNKS[name] for name in "start end text resolved_text entities edits".split()},
}
QUOTATIONS = {
    "document": pa.null(),
    "quotation": pa.int32(),
    **dict([*_BOUNDS, _TEXT, *_SPEAKER, _CONFIDENCE]),
}
CORPUS_ENTITIES = {
    **dict.fromkeys(["id", "name", "type"], pa.string()),
    **dict.fromkeys(["aliases", "descriptions"], _STRINGS),
    **dict.fromkeys(["documents", "mentions"], pa.int64()),
}
# What other tables gain where a corpus is linked.
OF_ENTITIES, OF_PASSAGES = {"corpus_entity": pa.string()}, {"corpus_entities": _STRINGS}


def _versioned(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()), metadata={VERSION_KEY: str(RECORDS_VERSION)})


# A row per document. A layer that the input lacks is null.
DOCUMENTS = _versioned(
    name=pa.string(),
    part=pa.int32(),
    metadata=pa.map_(pa.string(), pa.string()),
    raw_text=pa.large_string(),
    words=_STRINGS,
    sentence_starts=_INTEGERS,
    tags=_STRINGS,
    heads=_INTEGERS,
    relations=_STRINGS,
    constituents=_PHRASES,
    names=_PHRASES,
    speakers=_STRINGS,
    parser=pa.string(),
    chains=pa.list_(pa.list_(pa.struct([*_SPAN_FIELDS, ("head", pa.int64())]))),
    is_corefud=pa.bool_(),
    source_path=pa.string(),
    source_format=pa.string(),
    source_text=pa.large_string(),
)

# A row per extracted mention. `entity` is the gold chain with exactly that span, if any.
MENTIONS = _versioned(
    document=pa.string(),
    text=pa.string(),
    start=pa.int32(),
    end=pa.int32(),
    head=pa.int32(),
    head_start=pa.int32(),
    head_end=pa.int32(),
    kind=pa.string(),
    fine_type=pa.string(),
    name_type=pa.string(),
    gender=pa.string(),
    number=pa.string(),
    semantic_class=pa.string(),
    entity=pa.int32(),
)


# What the extended features know of a mention. A word, tag or relation is given by its hash.
MENTION_FEATURES = _numbers(
    """source syntax head lemma stem first last first_tag head_tag shape length determiner modifiers
    core numbers names name_type noun_class number is_reflexive field sense parent grandparent
    before before_tag after after_tag after_next after_next_tag role function governor
    governor_tag governor_role clause depth is_predicate is_apposition governor_at subject_at
    domain_start domain_end position in_sentence occurrence head_before head_after head_gap
    core_before core_after for_he for_she for_it for_they turn addressee dialogue quote in_quote
    quoted quoted_at"""
)

# A place where a mention may start or end. "Kept" and "left" are the head's dependents on either
# side of it.
BOUNDARY = _numbers(
    """mention side offset source syntax head_word head_tag role is_predicate is_usual length
    name_type to_name cuts_a_name inner_word inner_tag outer_word outer_tag beyond_tag kept_role
    kept_tag kept_opening kept_opening_tag left_role left_tag balance"""
)

# A row per document; `rows` and `values` have an entry per mention, `words` and `can_modify` one
# per word. The last two are empty under the classic features.
FEATURES = _versioned(
    document=pa.string(),
    rows=pa.list_(MENTION_ROW),
    values=pa.list_(pa.list_(pa.uint32())),
    words=_INTEGERS,
    can_modify=pa.list_(pa.bool_()),
    traits=pa.list_(MENTION_FEATURES),  # the name that stored records have
    boundaries=pa.list_(BOUNDARY),
)

# A row per document of a training shard: its features, then what is learned from. `labels` has
# an entry per mention, and `pair_*` are the flattened tables of a user's pair features.
EXAMPLES = _versioned(
    **dict(zip(FEATURES.names, FEATURES.types, strict=True)),
    labels=pa.list_(
        pa.struct(
            [(name, pa.int64()) for name in ("entity", "start", "end")]
            + [(name, pa.float64()) for name in ("false_new", "wrong_link", "false_anaphor")]
        )
    ),
    pair_places=pa.list_(pa.int64()),
    pair_cells=pa.list_(pa.float64()),
    pair_is_numeric=pa.list_(pa.bool_()),
    chains=pa.list_(pa.list_(pa.struct(_SPAN_FIELDS))),
    source_path=pa.string(),
    source_offset=pa.int64(),
)

# A row per document that a parser learns from. `gold` numbers each word's labels.
TREEBANK = _versioned(
    words=_STRINGS,
    spaced=pa.list_(pa.bool_()),
    gold=pa.list_(_numbers("opens tag head relation name")),
)

# A row per document that a teacher labelled. From `bounds` on, each is a matrix laid out flat, with
# a row per mention: two bounds, LINKS_KEPT links, or a probability for each type.
LINKS_KEPT = 4
LABELS = _versioned(
    document=pa.string(),
    words=_STRINGS,
    sentence_starts=_INTEGERS,
    speakers=_STRINGS,
    paragraphs=_INTEGERS,
    **dict.fromkeys(["bounds", "heads", "entities"], pa.list_(pa.int64())),
    probabilities=pa.list_(pa.float32()),
    links=pa.list_(pa.int64()),
    **dict.fromkeys(["link_probabilities", "type_probabilities"], pa.list_(pa.float32())),
)

# A row per weight that shards changed in an epoch. The values are in fixed point.
CHANGES = _versioned(slot=pa.int32(), final=pa.int64(), summed=pa.int64(), squares=pa.int64())

# A row per decision. The antecedent is null where the mention was taken to be new.
ANTECEDENTS = _versioned(
    document=pa.string(),
    anaphor_start=pa.int32(),
    anaphor_end=pa.int32(),
    antecedent_start=pa.int32(),
    antecedent_end=pa.int32(),
    score=pa.float64(),
)

# A row per mention of a resolved entity. Offsets in characters are null where there is no text.
ENTITY_MENTIONS = _versioned(
    document=pa.string(),
    entity=pa.int32(),
    entity_name=pa.string(),
    text=pa.string(),
    kind=pa.string(),
    is_representative=pa.bool_(),
    start=pa.int32(),
    end=pa.int32(),
    word_start=pa.int32(),
    word_end=pa.int32(),
    sentence=pa.int32(),
    entity_type=pa.string(),
    confidence=pa.float64(),
)

# A row per error. Distances run from the start of the antecedent to that of the anaphor.
ERRORS = _versioned(
    **dict.fromkeys(["system", "document", "kind", "category", "cause"], pa.string()),
    **{
        f"{role}_{name}": pa.int32() if name in ("start", "end") else pa.string()
        for role in ("anaphor", "antecedent")
        for name in ("start", "end", "text", "type", "head")
    },
    sentence_distance=pa.int32(),
    word_distance=pa.int32(),
    score=pa.float64(),
    also_in=_STRINGS,
)

# A row per figure of a nightly run. Values are fractions of 1, and null where the key has nothing
# to measure. For a category of errors they are the share of its links that are right.
NIGHTLY_SCORES = _versioned(
    run=pa.string(),
    started=pa.timestamp("us", "UTC"),
    status=pa.string(),
    **dict.fromkeys(["set", "slice", "name", "measure"], pa.string()),
    **dict.fromkeys(["value", "low", "high", "baseline", "p_value"], pa.float64()),
    **dict.fromkeys(["documents", "errors", "baseline_errors"], pa.int64()),
)

# A row per document of a nightly run: the four terms of recall and precision, for each name.
NIGHTLY_DOCUMENTS = _versioned(
    set=pa.string(),
    document=pa.string(),
    slices=_STRINGS,
    counts=pa.map_(pa.string(), pa.list_(pa.float64())),
)


def table(has_edits: bool, are_turns: bool, has_ids: bool) -> dict[str, pa.DataType]:
    """The turns of a conversation number their entities, and say in which row a span lies."""
    number, row = [("entity", pa.int32())] * are_turns, [("row", pa.string())] * are_turns
    mentions = ("mentions", pa.list_(pa.struct(_MENTION)))
    entity = [*number, *_NAMED, ("representative", pa.struct(_MENTION + row)), mentions]
    entity += [*OF_ENTITIES.items()] * has_ids
    return {
        "entities": pa.list_(pa.struct(entity)),
        **({"resolved_text": pa.string(), "edits": _edits(row)} if has_edits else {}),
        "quotations": pa.list_(pa.struct([*_BOUNDS, _TEXT, *_SPEAKER, _CONFIDENCE])),
    }


def from_rows(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    columns = list(zip(*rows, strict=True))
    return pa.Table.from_arrays(columns, schema=schema) if rows else schema.empty_table()
