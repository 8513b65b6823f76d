"""The lemmas and morphology that a parser gives: for each word, its commonest in the treebank."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from coref_lib.documents.document import Document, WordAnalysis

_MOST_ENTRIES = 300_000
_ENDINGS = 4, 3, 2, 1, 0  # letters, by which an unknown word is taken to be like known ones


class Glossary(NamedTuple):
    """Keys are a tag, a space and a word in lower case, or else a tag, a hyphen and an ending."""

    entries: dict[str, WordAnalysis]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Glossary":
        of_words, of_endings = (
            Counter[tuple[str, WordAnalysis]](),
            Counter[tuple[str, WordAnalysis]](),
        )
        for document in documents:
            if document.morphology and document.tags:
                keys = map("{} {}".format, document.tags, document.lowered)
                of_words.update(zip(keys, document.morphology(), strict=True))
        for key, analysis in of_words:  # each word once, since an unknown one is rare too
            tag, _, word = key.partition(" ")
            of_endings.update((it, analysis._replace(lemma="_")) for it in _endings(tag, word))
        entries: dict[str, WordAnalysis] = {}
        for counts in (of_words, of_endings):
            for key, analysis in sorted(counts, key=lambda it: (-counts[it], it))[:_MOST_ENTRIES]:
                entries.setdefault(key, analysis)
        return cls(entries)

    def analyses(self, words: list[str], tags: list[str]) -> list[WordAnalysis]:
        return list(map(self._analysis, map(str.lower, words), tags))

    def _analysis(self, word: str, tag: str) -> WordAnalysis:
        if known := self.entries.get(f"{tag} {word}"):
            return known
        alike = filter(None, map(self.entries.get, _endings(tag, word)))
        return next(alike, WordAnalysis("_", "X", "_"))

    def to_bytes(self) -> bytes:
        return json.dumps(self.entries, sort_keys=True).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Glossary":
        return cls({key: WordAnalysis(*map(str, row)) for key, row in json.loads(data).items()})


def _endings(tag: str, word: str) -> list[str]:
    return [f"{tag}-{word[len(word) - size :]}" for size in _ENDINGS if size < len(word)]
