"""How far the network is from the labels of some excerpts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss, pad

from coref_lib.documents.document import Document
from coref_lib.encoder.dataset import NONE, Excerpt, Labels
from coref_lib.encoder.network import SCORE_TYPES, Found, Scored, Spans
from coref_lib.encoder.pytorch.layers import TorchNetwork
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.subwords import Window, subwords_of, windows_of
from coref_lib.mentions.lexicon import PRONOUNS

# Weights, beside 1 for the mentions and the arcs of the main scheme.
_FURTHER, _QUICK, _HEADS, _TYPES = 0.6, 0.3, 0.2, 0.5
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
        given = np.concatenate([labels.mentions[:, :2] for labels in labelled])
        pairs = zip(states, windows, strict=True)
        found = [network.spans(own.float(), w, given, not is_partial) for own, w in pairs]
        spans = network.joined([each.spans for each in found])
        blocks = list(network.arcs(spans, is_partial))
        (typed,) = network.run(SCORE_TYPES, spans.vectors)
        weights = _weights_of(spans, document, _PARTIAL_PRONOUN if is_partial else _PRONOUN)
        for labels in labelled:
            heads, entities, types = _gold_of(spans, labels)
            loss = sum(_arc_loss(block, entities, weights, labels) for block in blocks)
            if (types != NONE).any():  # or else the head would decay
                loss += _TYPES * nll_loss(typed, types, ignore_index=NONE, reduction="sum")
            if not labels.is_partial:
                own_heads = heads.split([len(each.spans.starts) for each in found])
                loss += sum(map(_span_loss, found, windows, own_heads, [labels] * len(found)))
            total = total + loss * (_FURTHER if labels.scheme else 1)
    return total


def _weights_of(spans: Spans, document: Document, of_pronouns: float) -> Tensor:
    forms = [PRONOUNS.get(word) for word in document.lowered]
    of_words = [of_pronouns if form in ("he", "she", "it", "they") else 1.0 for form in forms]
    is_one_word = spans.ends == spans.starts + 1
    return spans.vectors.new_tensor(of_words)[spans.starts].where(is_one_word, 1.0)


def _gold_of(spans: Spans, labels: Labels) -> Tensor:
    """The spans' heads, entities and types."""
    gold = {(start, end): rest for start, end, *rest in labels.mentions.tolist()}
    bounds = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
    return spans.starts.new_tensor([gold.get(b, [NONE] * 3) for b in bounds]).view(-1, 3).T


def _span_loss(found: Found, window: Window, heads: Tensor, labels: Labels) -> Tensor:
    spans, first, is_gold = found.spans, window.words.start, heads != NONE
    logits = found.logits[..., labels.scheme]
    wanted = torch.zeros_like(logits)
    rows = is_gold.cpu().numpy()
    wanted[spans.starts[rows] - first, spans.ends[rows] - 1 - first] = 1
    allowed = found.allowed
    mentions = binary_cross_entropy_with_logits(logits[allowed], wanted[allowed], reduction="sum")
    return mentions - _HEADS * found.attention[is_gold, heads[is_gold] - first].sum()


def _arc_loss(block: Scored, entities: Tensor, weights: Tensor, labels: Labels) -> Tensor:
    """The antecedent is latent (§6.3): all the correct ones share the probability."""
    anaphors = block.anaphors[:, None]
    own = entities[anaphors]

    def is_correct(antecedents: Tensor) -> Tensor:
        return (entities[antecedents] == own) & (own != NONE) & (antecedents < anaphors)

    is_new = ~is_correct(block.candidates).any(1, keepdim=True)

    def surprise(scores: Tensor, antecedents: Tensor) -> Tensor:
        correct = torch.cat([is_correct(antecedents), is_new], 1)
        scores = pad(scores[..., labels.scheme], (0, 1))
        each = scores.logsumexp(1) - scores.masked_fill(~correct, IMPOSSIBLE).logsumexp(1)
        has_any = correct.any(1)  # a shortlist may have lost them all
        return (each * weights[block.anaphors])[has_any].sum()

    careful, quick = (block.scores, block.shortlist), (block.quick, block.candidates)
    return surprise(*careful) + _QUICK * surprise(*quick)
