"""Reading JSON Lines, as e2e-coref, SpanBERT, Maverick, fastcoref, PreCo and we write it."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

from coref_lib.documents.document import Coreference, Document, Span
from coref_lib.documents.language import is_unspaced
from coref_lib.formats.annotated.format import RawDocument, check_length, genre_in
from coref_lib.formats.annotated.span_ends import require_excluded_ends, require_included_ends
from coref_lib.runtime.errors import InputError, counted, quoted

TURN = "conversation_turn"  # the field
NAME_FIELDS = ("doc_key", "id", "doc_id")
CHAIN_FIELDS = ("predicted_clusters", "clusters_token_offsets", "mention_clusters", "clusters")
# All that is read as the document itself. Any other field is carried along.
OWN_FIELDS = frozenset(
    [
        *(*NAME_FIELDS, *CHAIN_FIELDS, "part", "text", "sentences", "tokens", "speakers"),
        *("subtoken_map", "sentence_map", "entities", "resolved_text", "gold_mentions", TURN),
    ]
)
WRITTEN_FIELDS = OWN_FIELDS - {"doc_id"}  # those that our output replaces
_WORD = re.compile(r"-[LR][RSC]B-|(?<!\S)/[.?](?!\S)|``|''|\w+(?:[-'’.]\w+)*|\S")
_SPECIAL_SUBTOKENS = ("[CLS]", "[SEP]", "[PAD]")

Fields = dict[str, Any]
SpanReader = Callable[[list[int]], tuple[int, int] | None]  # None for one outside the document


def recognise(opening: str) -> bool:
    first_line = opening.lstrip().partition("\n")[0]
    return first_line.startswith("{") and any(f'"{name}"' in first_line for name in OWN_FIELDS)


def declarations(opening: str) -> str:
    """The field that holds this file's predictions, if it has one apart from `clusters`."""
    return next((name for name in CHAIN_FIELDS[:2] if f'"{name}":' in opening), "")


def load(text: str) -> Fields:
    try:
        fields = json.loads(text.strip())
        if re.search(r"\\u[dD][89a-fA-F]", text):
            json.dumps(fields, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = f"the line is not valid JSON at character {error.pos + 1}: {error.msg}"
        raise InputError(cause.removesuffix(" starting at"), line=first_line_of(text)) from None
    except UnicodeEncodeError:
        raise InputError(
            "the line has half of a surrogate pair, which is not a character"
        ) from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or has too long a number") from None
    if not isinstance(fields, dict):
        raise InputError("each line should be one JSON object")
    return fields


def first_line_of(text: str) -> int:
    return text.count("\n", 0, len(text) - len(text.lstrip())) + 1


def identify(raw: RawDocument) -> tuple[str, int | None]:
    return _name(as_a_document(load(raw.text)), raw)


def _name(fields: Fields, raw: RawDocument) -> tuple[str, int | None]:
    name = next((fields[f] for f in NAME_FIELDS if fields.get(f) not in (None, "")), None)
    if name is None:
        return raw.default_name(), None
    if type(name) not in (str, int):
        raise InputError("a document's id should be a string or an integer")
    part = fields.get("part")
    if type(part) is int and 0 <= part < 1 << 31 and str(name).endswith(f"_{part}"):
        return str(name).rpartition("_")[0], part
    return str(name), None


def with_its_part(document: Document, fields: Fields) -> Document:
    """e2e-coref's `doc_key` joins a name and a part, which the column formats keep apart."""
    joined = re.fullmatch(r"(.+)_(0|[1-9][0-9]{0,2})", document.name)
    if joined and document.part is None and fields.get("doc_key") == document.name:
        return replace(document, name=joined[1], part=int(joined[2]))
    return document


def _is_list_of(value: Any, kind: type) -> bool:
    return type(value) is list and {kind}.issuperset(map(type, value))


def _sentences(fields: Fields, name: str) -> list[list[str]]:
    value = fields[name]
    if value and _is_list_of(value, str) and name != "sentences":
        return [value]
    if not (_is_list_of(value, list) and all(_is_list_of(sentence, str) for sentence in value)):
        raise InputError(f"'{name}' should be a list of sentences, each a list of strings")
    return value


def _from_words(fields: Fields, field: str | None) -> tuple[Document, SpanReader]:
    sentences = _sentences(fields, "sentences" if "sentences" in fields else "tokens")
    words = list(chain.from_iterable(sentences))
    starts = [0, *accumulate(map(len, sentences))]

    def in_document(span: list[int]) -> tuple[int, int] | None:
        return (span[0], span[1] + 1) if len(span) == 2 else None

    def in_sentence(span: list[int]) -> tuple[int, int] | None:
        if len(span) != 3 or span[0] >= len(sentences) or span[2] > len(sentences[span[0]]):
            return None
        return starts[span[0]] + span[1], starts[span[0]] + span[2]

    speakers = fields.get("speakers")
    if _is_list_of(speakers, list):
        speakers = list(chain.from_iterable(speakers or ()))
    if isinstance(speakers, list) and len(speakers) == len(words):
        speakers = ["" if s in (None, "-", "_") else str(s) for s in speakers]
    else:
        speakers = []
    document = Document(
        "", words, sorted(set(starts))[:-1], speakers=speakers if any(speakers) else None
    )
    return document, in_sentence if field == "mention_clusters" else in_document


def _from_split_text(words: list[str]) -> tuple[Document, SpanReader]:
    """As fastcoref writes words that it was given. Its ends are excluded."""

    def read(span: list[int]) -> tuple[int, int] | None:
        return (span[0], span[1]) if len(span) == 2 else None

    return Document("", words, [0] if words else []), read


def _from_subtokens(fields: Fields) -> tuple[Document, SpanReader]:
    subtokens = list(chain.from_iterable(_sentences(fields, "sentences")))
    word_of = fields["subtoken_map"]
    sentence_of = fields.get("sentence_map", [0] * len(subtokens))
    for name, numbers in (("subtoken_map", word_of), ("sentence_map", sentence_of)):
        if not _is_list_of(numbers, int) or len(numbers) != len(subtokens):
            raise InputError(
                f"'{name}' should have a number for each of {len(subtokens)} subtokens"
            )
    if not all(0 <= a <= b < len(word_of) for a, b in pairwise([0, *word_of])):
        raise InputError("'subtoken_map' should count up from 0")
    pieces: list[list[str]] = [[] for _ in range(word_of[-1] + 1 if word_of else 0)]
    starts: dict[int, int] = {}
    for subtoken, word, sentence in zip(subtokens, word_of, sentence_of, strict=True):
        if subtoken not in _SPECIAL_SUBTOKENS:
            pieces[word].append(subtoken.removeprefix("##") if pieces[word] else subtoken)
            starts.setdefault(sentence, word)
    words = ["_" if "[UNK]" in parts or not parts else "".join(parts) for parts in pieces]
    if _is_list_of(fields.get("tokens"), str) and len(fields["tokens"]) == len(words):
        words = fields["tokens"]

    def read(span: list[int]) -> tuple[int, int] | None:
        valid = len(span) == 2 and span[0] <= span[1] < len(word_of)
        return (word_of[span[0]], word_of[span[1]] + 1) if valid else None

    return Document("", words, sorted({0, *starts.values()}) if words else []), read


def _from_text(text: str, spans: list[list[int]]) -> tuple[Document, SpanReader]:
    """Words are cut wherever a mention begins or ends, so each mention is whole words."""
    cuts = sorted({0, len(text), *(at for span in spans for at in span if at < len(text))})
    found = [match for start, end in pairwise(cuts) for match in _WORD.finditer(text, start, end)]
    begins = [match.start() for match in found]

    def read(span: list[int]) -> tuple[int, int] | None:
        valid = len(span) == 2 and span[1] <= len(text)
        return (bisect_left(begins, span[0]), bisect_left(begins, span[1])) if valid else None

    words = [match[0] for match in found]
    return Document("", words, [0] if found else [], has_own_words=False), read


def _whole(span: Any) -> Any:
    """Data frames save 3 as 3.0."""
    return (
        [int(n) for n in span]
        if _is_list_of(span, float) and all(map(float.is_integer, span))
        else span
    )


def _inside_a_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1]
    return 0 < offset < len(text) and pair.isalpha() and not any(map(is_unspaced, pair))


def _clusters(fields: Fields, field: str | None) -> tuple[list[list[list[int]]], int]:
    """The clusters without their null spans, and how many of those there were."""
    clusters = [] if fields.get(field or "") is None else fields[field or ""]
    if not _is_list_of(clusters, list):
        raise InputError(f"'{field}' should be a list of clusters, each a list of spans")
    kept = [[_whole(s) for s in cluster if s not in (None, [None, None])] for cluster in clusters]
    for span in chain.from_iterable(kept):
        if not _is_list_of(span, int) or min(span, default=-1) < 0:
            raise InputError(f"{quoted(json.dumps(span))} in '{field}' is not a span")
    return kept, sum(map(len, clusters)) - sum(map(len, kept))


def metadata_in(fields: Fields) -> dict[str, str]:
    return {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in fields.items()
        if key not in OWN_FIELDS and isinstance(value, str | int | float)
    }


def parse(raw: RawDocument) -> tuple[Document, Coreference]:
    fields = as_a_document(load(raw.text))
    # A file with predictions often keeps the gold clusters too.
    # Where a prediction is missing, they must not stand in for it.
    present = [name for name in CHAIN_FIELDS if name in fields or name == raw.declarations]
    field = present[-1 if raw.is_key else 0] if present else None
    clusters, nulls = _clusters(fields, field if raw.needs_chains else None)
    text = fields.get("text") if isinstance(fields.get("text"), str) else None
    if "subtoken_map" in fields and "sentences" in fields:
        document, read_span = _from_subtokens(fields)
    elif "sentences" in fields or "tokens" in fields:
        document, read_span = _from_words(fields, field)
        if not {"id", "doc_key", "speakers"} <= fields.keys():  # as in what we write ourselves
            require_included_ends(document.words, clusters, field or "")
    elif text is not None:
        require_excluded_ends(text, clusters, field or "")
        document, read_span = _from_text(text, list(chain.from_iterable(clusters)))
    elif _is_list_of(fields.get("text"), str):
        document, read_span = _from_split_text(fields["text"])
    else:
        raise InputError("the line has no 'sentences', 'tokens' or 'text'")
    check_length(len(document.words), 1)

    def checked(span: list[int]) -> Span:
        found = read_span(span)
        if found is None or not found[0] < found[1] <= len(document.words):
            cause = f"{quoted(str(span))} in '{field}' is not a span of the document"
            raise InputError(f"{cause}, which has {counted(len(document.words), 'words')}")
        return Span(*found)

    name, part = _name(fields, raw)
    metadata = genre_in(name) | metadata_in(fields)
    notes = [f"left out {counted(nulls, 'null spans')}"] if nulls else []
    if text is not None and not fields.keys() & {"sentences", "tokens"}:
        spans = chain.from_iterable(clusters)
        if cut := sum(any(_inside_a_word(text, at) for at in span) for span in spans):
            notes.append(f"a word is cut by {counted(cut, 'spans')}; do the offsets fit the text?")
    if fields.get(field or "") is None:
        notes.append(f"found no {field or 'clusters'}, so there are no mentions")
    chains = [sorted(map(checked, cluster)) for cluster in clusters if cluster]
    document = replace(document, name=name, part=part, metadata=metadata, raw_text=text)
    return document, Coreference(
        chains, gold_mentions=fields.get("gold_mentions") is True, notes=tuple(notes)
    )


class TurnOfRow(NamedTuple):
    conversation: str
    number: int  # in the conversation, from 0
    speaker: str
    id: str
    text_column: str


def turn_of(fields: Fields) -> TurnOfRow | None:
    given = fields.get(TURN)
    if type(given) is not dict or [*given] != [*TurnOfRow._fields]:
        return None
    return TurnOfRow(**given) if [*map(type, given.values())] == [str, int, str, str, str] else None


def line_opening(speaker: str) -> str:
    return f"{speaker}: " * bool(speaker)


def _chains(row: Fields) -> dict[int, list[list[int]]]:
    """By the numbers of their entities, which hold for the whole conversation."""
    try:
        return {
            int(entity.get("entity", number)): [
                [int(m["start"]), int(m["end"])] for m in entity["mentions"]
            ]
            for number, entity in enumerate(row["entities"])
        }
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(
            f"this row has a '{TURN}', but not the 'entities' that go with it"
        ) from None


def joined(rows: Sequence[Fields], name: str, with_labels: bool) -> Fields:
    """One document, with chains in characters."""
    lines, at, chains = [], 0, dict[int, list[list[int]]]()
    for row in rows:
        turn = TurnOfRow(**row[TURN])
        label = line_opening(turn.speaker) * with_labels
        for entity, spans in _chains(row).items():
            moved = ([at + len(label) + offset for offset in span] for span in spans)
            chains.setdefault(entity, []).extend(moved)
        lines.append(f"{label}{row.get(turn.text_column) or ''}")
        at += len(lines[-1]) + 1
    return {"id": name, "text": "\n".join(lines), "clusters": [*chains.values()]}


def as_a_document(row: Fields) -> Fields:
    """A row of our results that has `entities` and no words. A turn has its part of each chain."""
    if turn := turn_of(row):
        return row | joined([row], turn.id, with_labels=False)
    if "sentences" not in row and "quotations" in row and "entities" in row:
        with suppress(InputError):
            return {"clusters": [*_chains(row).values()]} | row
    return row
