"""How far the network is from the labels of some excerpts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss, pad

from coref_lib.documents.document import Document
from coref_lib.encoder.dataset import Excerpt, Labels
from coref_lib.encoder.network import SCORE_TAGS, SCORE_TYPES, Found, Scored, Spans
from coref_lib.encoder.pytorch.layers import TorchNetwork
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.subwords import Window, subwords_of, windows_of
from coref_lib.encoder.targets import NONE, Targets
from coref_lib.mentions.lexicon import PRONOUNS
from coref_lib.mentions.parts_of_speech import UNTAGGED
from coref_lib.runtime.arrays import Integers

# Weights, beside 1 for the mentions and the arcs of the main scheme.
_FURTHER, _QUICK, _HEADS, _TYPES, _TAGS = 0.6, 0.3, 0.2, 0.5, 0.3
# Of the arcs of third-person pronouns. Partial corpora are made for those, and have few.
_PRONOUN, _PARTIAL_PRONOUN = 2.0, 5.0


class Encoded(NamedTuple):
    excerpt: Excerpt
    windows: list[Window]
    states: list[Tensor]  # of each

    def stored(self) -> "Encoded":
        return self._replace(states=[each.detach().half() for each in self.states])


def encoded(network: TorchNetwork, excerpts: Sequence[Excerpt], window_size: int) -> list[Encoded]:
    texts = [subwords_of(excerpt.document, network.vocabulary) for excerpt in excerpts]
    cut = [list(windows_of(text, window_size, network.vocabulary.limit)) for text in texts]
    joined = [window for windows in cut for window in windows]
    states = dict(pair for b in network.batches(joined) for pair in network.states(joined, b))
    in_order = (states[number] for number in range(len(states)))
    pairs = zip(excerpts, cut, strict=True)
    return [Encoded(each, windows, [next(in_order) for _ in windows]) for each, windows in pairs]


def loss_of(network: TorchNetwork, step: Sequence[Encoded]) -> Tensor:
    total = network.layers.mix.new_zeros(())
    for (document, labelled), windows, states in step:
        is_partial = all(labels.is_partial for labels in labelled)
        given = np.concatenate([labels.targets.bounds for labels in labelled])
        pairs = zip(states, windows, strict=True)
        found = [network.spans(own.float(), w, given, not is_partial) for own, w in pairs]
        spans = network.joined([each.spans for each in found])
        blocks = list(network.arcs(spans, is_partial))
        (typed,) = network.run(SCORE_TYPES, spans.vectors)
        weights = _weights_of(spans, document, _PARTIAL_PRONOUN if is_partial else _PRONOUN)
        for labels in labelled:
            targets = labels.targets.of_spans(spans.starts, spans.ends)
            loss = sum(_arc_loss(block, targets, weights, labels.scheme) for block in blocks)
            types = targets.type_probabilities * targets.probabilities[:, None]
            if types.any():  # or else the head would decay
                loss -= _TYPES * (typed * typed.new_tensor(types)).sum()
            if labels.tags is not None:
                loss += _TAGS * _tag_loss(network, found, labels.tags)
            if not labels.is_partial:
                loss += sum(map(_span_loss, found, windows, [labels] * len(found)))
            total = total + loss * (_FURTHER if labels.scheme else 1)
    return total


def _weights_of(spans: Spans, document: Document, of_pronouns: float) -> Tensor:
    forms = [PRONOUNS.get(word) for word in document.lowered]
    of_words = [of_pronouns if form in ("he", "she", "it", "they") else 1.0 for form in forms]
    is_one_word = spans.ends == spans.starts + 1
    return spans.vectors.new_tensor(of_words)[spans.starts].where(is_one_word, 1.0)


def _tag_loss(network: TorchNetwork, found: Sequence[Found], tags: Integers) -> Tensor:
    (scores,) = network.run(SCORE_TAGS, network.concatenate([each.words for each in found]))
    return nll_loss(scores, network.concatenate([tags]), ignore_index=UNTAGGED, reduction="sum")


def _span_loss(found: Found, window: Window, labels: Labels) -> Tensor:
    spans, first = found.spans, window.words.start
    targets = labels.targets.of_spans(spans.starts, spans.ends)
    logits, chances = (found.logits[labels.scheme], found.logits.new_tensor(targets.probabilities))
    wanted = torch.zeros_like(logits)
    wanted[spans.starts - first, spans.ends - 1 - first] = chances
    allowed, listed = found.allowed, targets.heads != NONE
    mentions = binary_cross_entropy_with_logits(logits[allowed], wanted[allowed], reduction="sum")
    heads = found.attention[listed, targets.heads[listed] - first]
    return mentions - _HEADS * heads @ chances[listed]


def _arc_loss(block: Scored, targets: Targets, weights: Tensor, scheme: int) -> Tensor:
    """The antecedent is latent (§6.3): all those of an entity share its probability."""
    entities, links, chances = (
        torch.as_tensor(column, device=weights.device)
        for column in (targets.entities, targets.links, targets.link_probabilities)
    )
    anaphors = block.anaphors
    links, chances = links[anaphors, :, None], chances[anaphors] * weights[anaphors, None]

    def is_correct(antecedents: Tensor) -> Tensor:
        """By anaphor, link and antecedent."""
        earlier = entities[antecedents].where(antecedents < anaphors[:, None], NONE)
        return (earlier[:, None] == links) & (links != NONE)

    is_new = ~is_correct(block.candidates).any(2, keepdim=True)

    def surprise(scores: Tensor, antecedents: Tensor) -> Tensor:
        correct = torch.cat([is_correct(antecedents), is_new], 2)
        scores = pad(scores[scheme], (0, 1))[:, None]
        each = scores.logsumexp(2) - scores.masked_fill(~correct, IMPOSSIBLE).logsumexp(2)
        has_any = correct.any(2)  # a shortlist may have lost them all
        return (each * chances)[has_any].sum()

    careful, quick = (block.scores, block.shortlist), (block.quick, block.candidates)
    return surprise(*careful) + _QUICK * surprise(*quick)
