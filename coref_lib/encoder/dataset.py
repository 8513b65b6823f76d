"""What the network learns from: excerpts with their labels, dealt into steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Document, Record, Span
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.entities.entity_types import TYPES
from coref_lib.formats.annotated.conllu import treebank_layers
from coref_lib.mentions.constituents import governors_of, head_of
from coref_lib.runtime.arrays import Integers

_LONGEST_EXCERPT = 1500  # words; memory grows with it, since a step holds an excerpt whole
_STEP = 500  # words, at least
_WITH_SPEAKERS = 0.3  # how often an excerpt that is also raw text shows its speakers instead
NONE = -1
_TYPES = {type: number for number, type in enumerate(TYPES)}
_TYPES |= dict.fromkeys(["plant", "substance"], _TYPES["object"])  # GUM has these two besides


class WeightedCorpus(NamedTuple):
    records: list[Record]
    share: float = 1.0  # of its excerpts, in each epoch
    is_partial: bool = False  # it lists some mentions only, and so has no scheme of its own


class Labels(NamedTuple):
    scheme: int
    is_partial: bool
    mentions: Integers  # a row of start, end, head, entity and type for each


class Excerpt(NamedTuple):
    document: Document
    labels: list[Labels]


class Dataset:
    """Corpora that annotate the same words share their excerpts, and so the encoder's work."""

    def __init__(self, corpora: Sequence[WeightedCorpus]) -> None:
        self.schemes, self.singleton_scheme, self.has_types = 0, None, False
        self._piles: list[tuple[list[Excerpt], float]] = []
        known: dict[tuple[str, ...], Excerpt] = {}
        for records, share, is_partial in corpora:
            scheme, pile = 0 if is_partial else self.schemes, []
            self.schemes += not is_partial
            for record in records:
                for document, mentions in _excerpts(record):
                    excerpt = known.get(words := tuple(document.words))
                    if not excerpt or any(each.scheme == scheme for each in excerpt.labels):
                        pile.append(excerpt := known.setdefault(words, Excerpt(document, [])))
                    excerpt.labels.append(Labels(scheme, is_partial, mentions))
                    self.has_types |= bool((mentions[:, -1] != NONE).any())
            self._piles.append((pile, share))
            if self.singleton_scheme is None and not is_partial and _has_singletons(records):
                self.singleton_scheme = scheme

    def steps(self, epoch: int, seed: int) -> list[list[Excerpt]]:
        """A corpus that has a share goes on where the last epoch left it."""
        chosen = []
        for pile, share in self._piles:
            order, count = np.random.default_rng(seed).permutation(len(pile)), len(pile) * share
            places = range(ceil((epoch - 1) * count), ceil(epoch * count))
            chosen += [pile[order[place % len(pile)]] for place in places]
        random = np.random.default_rng([seed, epoch])
        steps: list[list[Excerpt]] = []
        words = _STEP
        for number in random.permutation(len(chosen)):
            if words >= _STEP:
                steps.append([])
                words = 0
            steps[-1].append(_varied(chosen[number], random))
            words += len(chosen[number].document.words)
        return steps


def _has_singletons(records: list[Record]) -> bool:
    alone = [len(chain) == 1 for record in records for chain in record.coreference.chains]
    return 10 * sum(alone) > len(alone)


def _varied(excerpt: Excerpt, random: np.random.Generator) -> Excerpt:
    """Users' text has paragraphs, or speakers, or neither, but seldom both."""
    document = excerpt.document
    if not document.raw_text:
        return excerpt
    if random.random() < _WITH_SPEAKERS:
        return excerpt._replace(document=replace(document, raw_text=None))
    return excerpt._replace(document=replace(document, speakers=None))


def _types_in(record: Record) -> dict[Span, int]:
    """Only CoNLL-U has them, and only in its source, so that none can reach a prediction."""
    if record.source.format != "conllu":
        return {}
    named = treebank_layers(record.source.text).entity_types
    return {span: _TYPES.get(type, NONE) for span, type in named.items()}


def _excerpts(record: Record) -> Iterator[tuple[Document, Integers]]:
    document, count = record.document, len(record.document.words)
    governors, types = governors_of(document) or [], _types_in(record)
    rows = [
        (*span[:2], head_of(span, governors, document.tags), entity, types.get(span, NONE))
        for entity, chain in enumerate(record.coreference.chains)
        for span in chain
        if span.start < span.end
    ]
    mentions = np.array(rows, np.int64).reshape(-1, 5)
    cuts = np.linspace(0, count, ceil(count / _LONGEST_EXCERPT) + 1).astype(int)
    stops = np.array([*document.sentence_starts, count])
    following = stops[stops.searchsorted(cuts)]
    cuts = np.where(following - cuts < _LONGEST_EXCERPT // 10, following, cuts)
    for start, end in pairwise(cuts.tolist()):
        inside = mentions[(mentions[:, 0] >= start) & (mentions[:, 1] <= end)]
        yield _part(document, start, end), inside - [start, start, start, 0, 0]


def _part(document: Document, start: int, end: int) -> Document:
    raw_text = None
    if document.raw_text:
        paragraphs = paragraph_of_each_word(document)[start:end]
        gaps = np.where(np.diff(paragraphs, prepend=paragraphs[0]), "\n\n", " ")
        raw_text = "".join(map("{}{}".format, gaps, document.words[start:end]))
    return Document(
        document.name,
        document.words[start:end],
        [0, *(first - start for first in document.sentence_starts if start < first < end)],
        speakers=document.speakers and document.speakers[start:end],
        raw_text=raw_text,
    )
