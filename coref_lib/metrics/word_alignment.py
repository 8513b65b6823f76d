"""Putting a response's mentions on the key's words, without which offsets do not compare."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from coref_lib.documents.document import Coreference, Document, Link, Span
from coref_lib.documents.treebank_notation import BRACKETS, QUOTES
from coref_lib.runtime.errors import InputError, quoted

Move = Callable[[Span], Span]

_ESCAPES = BRACKETS | {"\\/": "/", "\\*": "*"} | QUOTES | {"_": ""}
# What stands for a word that is left out: in CoNLL-U, in OntoNotes without its licensed text, and
# in the reference scorer's own keys.
_PLACEHOLDERS = frozenset(["_", "[WORD]", "jnk"])


def plain_word(word: str) -> str:
    """A word without white space or the escapes of treebanks."""
    if word.isalnum():
        return word
    if word in ("/.", "/?", "/-"):
        return word[1]
    for escape, character in _ESCAPES.items():
        word = word.replace(escape, character)
    return "".join(word.split())


def on_key_words(key: Document, response: Document, coreference: Coreference) -> Coreference:
    if (move := move_to_key_words(key, response)) is None:
        return coreference
    chains = [sorted(map(move, chain)) for chain in coreference.chains]
    notes = coreference.notes
    if key.raw_text is None and response.raw_text is None:
        notes += ("the text is tokenised differently from the key; matched by characters",)
    if (links := coreference.links) is not None:
        links = [
            Link(move(a), b and move(b), score)
            for a, b, score in links
            if max(*a[:2], *(b or a)[:2]) <= len(response.words)
        ]
    return replace(coreference, chains=chains, heads={}, links=links, notes=notes)


def move_to_key_words(key: Document, response: Document) -> Move | None:
    """None if the words are the same. Otherwise their characters must be."""
    difference = _first_difference(key, response)
    if difference is None:
        return None
    try:
        return _by_characters(key, response)
    except InputError:
        if key.raw_text is None and response.raw_text is None:
            raise InputError(difference) from None
        raise


def _first_difference(key: Document, response: Document) -> str | None:
    if key.words == response.words:
        return None
    if {"-"} not in (set(key.words), set(response.words)):
        for offset, (expected, found) in enumerate(zip(key.words, response.words, strict=False)):
            if expected == found or _PLACEHOLDERS & {expected, found}:
                continue
            if plain_word(expected) != plain_word(found):
                place = f"word {offset + 1} of {quoted(key.id)}"
                return f"{place} is {quoted(found)} here but {quoted(expected)} in the key"
    if len(key.words) != len(response.words):
        return (
            f"{quoted(key.id)} has {len(response.words)} words here but {len(key.words)} in the key"
        )
    return None


def _by_characters(key: Document, response: Document) -> Move:
    # One text has no escapes to undo, and two sides may cut what looks like one differently.
    is_one_text = key.raw_text == response.raw_text and "".join(key.words) == "".join(
        response.words
    )
    plain = str if is_one_text else plain_word
    key_words, own_words = (list(map(plain, side.words)) for side in (key, response))
    expected, found = "".join(key_words), "".join(own_words)
    key_at, own_at = ([0, *accumulate(map(len, words))] for words in (key_words, own_words))
    own_starts, own_ends = own_at, own_at
    if expected != found and (places := _places_of_speech(key, response)):
        key_at = [0, *accumulate(map(len, key.words))]
        own_starts, own_ends = places
    elif expected != found:
        pairs = enumerate(zip(expected, found, strict=False))
        at = next((at for at, (a, b) in pairs if a != b), min(len(expected), len(found)))
        raise InputError(
            f"the text of {quoted(key.id)}, without spaces, goes on {quoted(found[at : at + 20])} "
            f"here but {quoted(expected[at : at + 20])} in the key"
        )

    def move(span: Span) -> Span:
        first, last = own_starts[span.start], own_ends[span.end]
        start, end = bisect_right(key_at, first) - 1, bisect_left(key_at, last)
        if start < end and (key_at[start], key_at[end]) == (first, last):
            return Span(start, end)
        # It cuts through a word of the key, so it must equal no mention there.
        start = min(start, len(key_words) - 1)
        return Span(start, max(end, start + 1), (-first - 1, -last - 1))

    return move


def _places_of_speech(key: Document, response: Document) -> tuple[list[int], list[int]] | None:
    """A response to a transcript lacks its labels. This counts them in: where the response's
    words start and end among the key's characters, by the offsets of spans."""
    import numpy as np

    from coref_lib.formats.raw_text.transcripts import conversation_in

    text = key.raw_text or ""
    if "".join(text.split()) != "".join(key.words) or not (prose := conversation_in(text)):
        return None
    if "".join(prose.text.split()) != "".join(response.words):
        return None
    before = np.cumsum([False, *(not character.isspace() for character in text)])
    said = np.flatnonzero([not character.isspace() for character in prose.text])
    ends = np.cumsum([len(word) for word in response.words], dtype=int)
    starts = before[prose.starts[said[np.append(0, ends[:-1])]]]
    return [*starts.tolist(), before[-1]], [0, *before[prose.ends[said[ends - 1]]].tolist()]
