"""Giving documents the tags, dependencies and names that mention extraction needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from coref_lib.document import Document, Phrase
from coref_lib.errors import InputError
from coref_lib.parsing import loading
from coref_lib.parsing.pieces import Piece, pieces_of, tokenise
from coref_lib.parsing.universal import to_universal

_BATCH_WORDS = 4_000
_ENGLISH = frozenset(
    """the of and to is that it for was with he she they you his her this are be have has had not
    from by at or were been their we its which who what will would can there but my your""".split()
)


def needs_parsing(document: Document) -> bool:
    has_text = bool(document.words or (document.raw_text or "").replace("\ufeff", "").strip())
    return has_text and document.syntax is None and document.words[:1] != ["[WORD]"]


def is_plainly_not_english(document: Document) -> bool:
    """Most letters are not Latin, or the commonest English words are all but absent."""
    words = [word for word in document.words[:1000] if word.isalpha()]
    letters = "".join(words)
    if len(letters) >= 10 and 2 * sum(letter > "ɏ" for letter in letters) > len(letters):
        return True
    return len(words) >= 15 and sum(w.lower() in _ENGLISH for w in words) < 0.04 * len(words)


def annotate(documents: Sequence[Document], parser: str | None) -> list[Document | InputError]:
    """Each document with syntax, or why it cannot have any. Words that were given are kept."""
    results: list[Document | InputError] = list(documents)
    wanted = [index for index, document in enumerate(documents) if needs_parsing(document)]
    if not wanted:
        return results
    pipeline = loading.load(parser)
    cut: list[tuple[int, Document, list[Piece]]] = []
    for index in wanted:
        given = documents[index]
        try:
            document = given if given.words else tokenise(given, pipeline.tokenizer)
        except InputError as error:
            results[index] = error
            continue
        # Words that come as a single run have not been divided into sentences.
        cut.append((index, document, list(pieces_of(document, len(given.sentence_starts) > 1))))
    parsed = _parse(pipeline, [piece for _, _, pieces in cut for piece in pieces])
    for index, document, pieces in cut:
        joined = _joined(document, (next(parsed) for _ in pieces))
        results[index] = replace(joined, parser=loading.describe(pipeline))
    return results


def _parse(pipeline: Any, pieces: list[Piece]) -> Iterator[Any]:
    from spacy.tokens import Doc

    batch, words = [], 0
    for number, piece in enumerate(pieces, 1):
        batch.append(Doc(pipeline.vocab, piece.words, sent_starts=piece.opens_sentence))
        words += len(piece.words)
        if words >= _BATCH_WORDS or number == len(pieces):
            yield from pipeline.pipe(batch, batch_size=len(batch))
            batch, words = [], 0


def _joined(document: Document, parsed: Iterator[Any]) -> Document:
    tags: list[str] = []
    heads: list[int] = []
    relations: list[str] = []
    names: list[Phrase] = []
    starts = {*document.sentence_starts}
    for piece in parsed:
        offset, strings = len(tags), piece.vocab.strings
        columns = piece.to_array(["TAG", "DEP", "HEAD", "SENT_START"])
        tags += [strings[key] for key in columns[:, 0].tolist()]
        relations += [strings[key] for key in columns[:, 1].tolist()]
        for word, (step, opens) in enumerate(columns[:, 2:].astype("int64").tolist(), offset):
            heads.append(word + step if step else -1)
            if opens == 1:
                starts.add(word)
        names += [(name.label_, offset + name.start, offset + name.end) for name in piece.ents]
    to_universal(document.lowered, tags, heads, relations)
    kept = document.sentence_starts if len(document.sentence_starts) > 1 else []
    return replace(
        document,
        sentence_starts=kept if kept and document.raw_text is None else sorted(starts),
        tags=tags,
        heads=heads,
        relations=relations,
        constituents=None,
        names=names,
    )
