"""What the network learns from: excerpts with their labels, dealt into steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from coref_lib.documents.document import Document, Record
from coref_lib.documents.offsets import paragraph_of_each_word
from coref_lib.encoder.targets import Labelled, Targets, annotated
from coref_lib.runtime.arrays import Integers

_LONGEST_EXCERPT = 1500  # words; memory grows with it, since a step holds an excerpt whole
_STEP = 500  # words, at least
_PLENTY = 1_000_000  # model-labelled words
_WITH_SPEAKERS = 0.3  # how often an excerpt that is also raw text shows its speakers instead


class WeightedCorpus(NamedTuple):
    records: list[Record]
    share: float = 1.0  # of its excerpts, in each epoch
    is_partial: bool = False  # it lists some mentions only, and so has no scheme of its own


class Labels(NamedTuple):
    scheme: int
    is_partial: bool
    targets: Targets
    tags: Integers | None = None


class Excerpt(NamedTuple):
    document: Document
    labels: list[Labels]


class _Pile(NamedTuple):
    excerpts: list[Excerpt]
    share: float  # of them, in each epoch
    last_epoch: float = inf


class Dataset:
    """Corpora that annotate the same words share their excerpts, and so the encoder's work."""

    def __init__(self, corpora: Sequence[WeightedCorpus], with_tags: bool = False) -> None:
        self.schemes, self.singleton_scheme, self.has_types = 0, None, False
        self.has_tags = False
        self.has_plenty = False  # then it needs no dropout
        self._piles: list[_Pile] = []
        known: dict[tuple[object, ...], Excerpt] = {}
        for records, share, is_partial in corpora:
            scheme, pile = 0 if is_partial else self.schemes, []
            self.schemes += not is_partial
            for record in records:
                for document, targets, tags in _excerpts(annotated(record, with_tags)):
                    # Beside a whole key, what a partial one lacks would count as wrong.
                    excerpt = known.get(words := (is_partial, *document.words))
                    if not excerpt or any(each.scheme == scheme for each in excerpt.labels):
                        pile.append(excerpt := Excerpt(document, []))
                        known.setdefault(words, excerpt)
                    excerpt.labels.append(Labels(scheme, is_partial, targets, tags))
                    self.has_tags |= tags is not None
                    self.has_types |= bool(targets.type_probabilities.any())
            self._piles.append(_Pile(pile, share))
            if self.singleton_scheme is None and not is_partial and _has_singletons(records):
                self.singleton_scheme = scheme

    def add_model_labelled(self, texts: Sequence[Labelled], passes: float, epochs: int) -> None:
        """In the main scheme. If that has a corpus too, the last epoch is left to the corpora."""
        last = max(epochs - bool(self._piles[0].excerpts), 1)
        parts = [part for text in texts for part in _excerpts(text)]
        pile = [Excerpt(document, [Labels(0, False, targets)]) for document, targets, _ in parts]
        self._piles.append(_Pile(pile, passes / last, last))
        self.has_plenty = (
            sum(len(text.document.words) for text in texts) * min(passes, 1) >= _PLENTY
        )
        self.has_types |= any(targets.type_probabilities.any() for _, targets, _ in parts)

    def steps(self, epoch: int, seed: int) -> list[list[Excerpt]]:
        """A corpus that has a share goes on where the last epoch left it."""
        chosen = []
        for pile, share, _ in (each for each in self._piles if epoch <= each.last_epoch):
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


def _excerpts(text: Labelled) -> Iterator[Labelled]:
    document, count = text.document, len(text.document.words)
    paragraphs = paragraph_of_each_word(document) if document.raw_text else None
    cuts = np.linspace(0, count, ceil(count / _LONGEST_EXCERPT) + 1).astype(int)
    stops = np.array([*document.sentence_starts, count])
    following = stops[stops.searchsorted(cuts)]
    cuts = np.where(following - cuts < _LONGEST_EXCERPT // 10, following, cuts)
    for start, end in pairwise(cuts.tolist()):
        part = Document(
            document.name,
            document.words[start:end],
            [0, *(first - start for first in document.sentence_starts if start < first < end)],
            speakers=document.speakers and document.speakers[start:end],
            spaced=document.spaced and document.spaced[start:end],
        )
        if paragraphs is not None:
            part = replace(part, raw_text=" ".join(part.words), paragraphs=paragraphs[start:end])
        tags = None if text.tags is None else text.tags[start:end]
        yield Labelled(part, text.targets.between(start, end), tags)
