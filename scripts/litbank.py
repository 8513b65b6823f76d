"""LitBank's quotations, each with the chain of its speaker, and how to judge an attribution."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Record
from coref_lib.mentions.lexicon import PRONOUNS

TRAINING_BOOKS = 70  # the first, by file name; the benchmarks score the others
NO_CHAIN, UNKNOWN_SPEAKER = -1, -2


class Said(NamedTuple):
    start: int
    end: int
    chain: int


def books_in(corpora: Path) -> list[Path]:
    return sorted((corpora / "litbank").glob("*.conll"))


def chain_of_each_word(key: Record) -> np.ndarray:
    """That of the smallest mention around it."""
    found = np.full(len(key.document.words), NO_CHAIN)
    spans = ((span, n) for n, chain in enumerate(key.coreference.chains) for span in chain)
    for span, number in sorted(spans, key=lambda each: each[0].start - each[0].end):
        found[span.start : span.end] = number
    return found


def quotations_in(key: Record, corpora: Path) -> list[Said]:
    path = corpora / "litbank-quotations" / f"{key.document.name}.ann"
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    starts, labels = key.document.sentence_starts, {r[1]: r[2] for r in rows if r[0] == "ATTRIB"}
    quotes = [
        (starts[int(row[2])] + int(row[3]), starts[int(row[4])] + int(row[5]) + 1, labels[row[1]])
        for row in rows
        if row[0] == "QUOTE"
    ]
    chains = {
        label: _chain_labelled(key, label, [range(*q[:2]) for q in quotes if q[2] == label])
        for label in labels.values()
    }
    return [Said(start, end, chains[label]) for start, end, label in quotes]


def _letters(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())


def _chain_labelled(key: Record, label: str, speeches: list[range]) -> int:
    """A label's number is not always its chain's. So go by its words and the speaker's "I"."""
    document, chain_at = key.document, chain_of_each_word(key)
    said = (word for speech in speeches for word in speech)
    selves = Counter(chain_at[w] for w in said if PRONOUNS.get(document.lowered[w]) == "i")
    name, _, number = label.rpartition("-")
    wanted = {*_letters(name.lower().replace("narrator", "i"))}

    def likeness(chain: int) -> tuple[float, int]:
        mentions = ({*_letters(document.text(span))} for span in key.coreference.chains[chain])
        best = max(len(words & wanted) / len(words | wanted) for words in mentions)
        return best + 0.9 * selves[chain] / max(selves.total(), 1), -abs(chain - int(number))

    best = max(range(len(key.coreference.chains)), key=likeness)
    return best if likeness(best)[0] else UNKNOWN_SPEAKER


def counterpart(said: Said, found: Iterable[tuple[int, int]]) -> int | None:
    """The number of the quotation that shares over half of their words."""
    for number, (start, end) in enumerate(found):
        if 2 * (min(end, said.end) - max(start, said.start)) > max(end, said.end) - min(
            start, said.start
        ):
            return number
    return None


def commonest(chains: np.ndarray) -> int:
    """The chain that an entity stands for, given those of its mentions."""
    return Counter(chains.tolist() or [NO_CHAIN]).most_common(1)[0][0]
