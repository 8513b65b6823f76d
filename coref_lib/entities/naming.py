"""Chains as a reader wants them: placed in the text, and each with a name."""

from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import NODE_STEP, Coreference, Document, Span
from coref_lib.mentions import lexicon
from coref_lib.runtime.arrays import Integers, Mask

_KINDS_BEST_FIRST = ("name", "noun", "verb", "demonstrative", "pronoun")
_ENDS_A_NAME = (",", ":", "-LRB-", "POS", "W", "VB", "PRP", "TO", "MD")
_LONGEST_NAME = 7
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # none comes later


class Mention(NamedTuple):
    """`text` is the document's text from `start` up to but not including `end`."""

    start: int
    end: int
    text: str
    kind: str  # name, noun, verb, demonstrative or pronoun


class Entity(NamedTuple):
    name: str  # the representative mention, without a trailing clause or 's
    representative: Mention
    mentions: tuple[Mention, ...]


class Placed:
    """A document's words in its text or, where it has none, in its words joined by spaces."""

    def __init__(self, document: Document) -> None:
        self.document = document
        found = None if document.raw_text is None else _find(document.words, document.raw_text)
        self.is_exact = found is not None
        self.text = (document.raw_text or "") if self.is_exact else " ".join(document.words)
        self.starts, self.ends = found or _find_in_joined(document.words)

    def slice(self, start: int, end: int) -> tuple[int, int, str]:
        first, last = self.starts.item(start), self.ends.item(end - 1)
        return first, last, self.text[first:last]

    def entities(self, coreference: Coreference) -> list[Entity]:
        return [self._entity(chain, coreference.heads) for chain in coreference.chains]

    def _entity(self, chain: list[Span], nodes: dict[Span, int]) -> Entity:
        heads = [nodes[s] // NODE_STEP if s in nodes else s.end - 1 for s in chain]
        kinds = list(map(self._kind, chain, heads))
        places = list(map(self._namer, chain, heads))
        mentions = tuple(Mention(*self.slice(*s[:2]), k) for s, k in zip(chain, kinds, strict=True))
        kinds = [
            kind if p[1] == h else "name" for kind, p, h in zip(kinds, places, heads, strict=True)
        ]
        best_kind = min(kinds, key=_KINDS_BEST_FIRST.index)
        choices = [index for index, kind in enumerate(kinds) if kind == best_kind]
        # The fullest name, or else the first mention.
        best = (
            max(choices, key=lambda i: self._capitals(*places[i]))
            if best_kind == "name"
            else choices[0]
        )
        name = self.slice(*self._core(*places[best]))[2]
        return Entity(" ".join(name.split()), mentions[best], mentions)

    def _namer(self, span: Span, head: int) -> tuple[Span, int]:
        """The part of a mention that names it, and its head: in "her coach, Ann", that is Ann."""
        tags, words = self.document.tags, self.document.words
        if tags and words[head + 1 : head + 2] == [","] and head + 2 < span.end:
            is_a_title = not tags[head].startswith("NNP") or words[head].isupper()
            end = next((w for w in range(head + 2, span.end) if tags[w][:3] != "NNP"), span.end)
            if is_a_title and end > head + 2 and (end == span.end or words[end] == ","):
                return Span(head + 2, end), end - 1
        return span, head

    def _kind(self, span: Span, head: int) -> str:
        word, tags = self.document.words[head], self.document.tags
        if span.end - span.start == 1 and word != "US":
            if word.lower() in lexicon.PRONOUNS:
                return "pronoun"
            if word.lower() in lexicon.DEMONSTRATIVES:
                return "demonstrative"
        if tags is None:
            return "name" if word[:1].isupper() else "noun"
        return "name" if tags[head][:3] == "NNP" else "verb" if tags[head][:2] == "VB" else "noun"

    def _capitals(self, span: Span, head: int) -> int:
        start, end = self._core(span, head)
        return sum(word[:1].isupper() and word != "The" for word in self.document.words[start:end])

    def _core(self, span: Span, head: int) -> tuple[int, int]:
        tags = self.document.tags
        if tags is None:
            return span.start, span.end
        after = range(head + 1, span.end)
        end = next((word for word in after if tags[word].startswith(_ENDS_A_NAME)), span.end)
        if end - span.start > _LONGEST_NAME:
            end = next((word for word in range(head + 1, end) if tags[word] == "IN"), end)
        while end - 1 > head and tags[end - 1] in ("IN", "RB", "CC", "DT"):
            end -= 1
        return span.start, end


def _lengths(words: list[str]) -> Integers:
    return np.fromiter(map(len, words), np.int64, len(words))


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.replace("\ufeff", " ").encode("utf-32-le", "surrogatepass"), "<u4")


def _is_visible(codes: np.ndarray) -> Mask:
    return ~_IS_SPACE[np.minimum(codes, len(_IS_SPACE) - 1)]


def _find(words: list[str], text: str) -> tuple[Integers, Integers] | None:
    """The words' starts and ends, if they are the text apart from its white space."""
    codes, own = _codes(text), _codes("".join(words))
    places, is_visible = np.flatnonzero(_is_visible(codes)), _is_visible(own)
    if not np.array_equal(codes[places], own[is_visible]):
        return None
    bounds = np.append(0, np.cumsum(is_visible))[np.append(0, np.cumsum(_lengths(words)))]
    ends = np.append(0, places + 1)[bounds[1:]]
    return np.minimum(np.append(places, len(text))[bounds[:-1]], ends), ends


def _find_in_joined(words: list[str]) -> tuple[Integers, Integers]:
    lengths = _lengths(words)
    ends = np.cumsum(lengths + 1) - 1
    return ends - lengths, ends
