"""How wrong the network is about some excerpts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from coref_lib.encoder.arcs import Scored
from coref_lib.encoder.lessons import Excerpt, Labels
from coref_lib.encoder.network import Network
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.spans import Found, Spans
from coref_lib.encoder.subwords import subwords_of
from coref_lib.encoder.windows import Window, windows_of

# Weights, beside 1 for the mentions and the arcs of the main scheme.
_FURTHER, _PARTIAL, _QUICK, _HEADS = 0.6, 2.0, 0.3, 0.2
_NONE = -1


def loss_of(network: Network, excerpts: Sequence[Excerpt], window_size: int) -> Tensor:
    texts = [subwords_of(excerpt.document, network.tokenizer) for excerpt in excerpts]
    cut = [list(windows_of(text, window_size, network.limit)) for text in texts]
    joined = [window for windows in cut for window in windows]
    states = dict(pair for b in network.batches(joined) for pair in network.states(joined, b))
    in_order = (states[number] for number in range(len(states)))
    total = network.mix.new_zeros(())
    for (_, labelled), text, windows in zip(excerpts, texts, cut, strict=True):
        is_partial = all(labels.is_partial for labels in labelled)
        given = torch.as_tensor(np.concatenate([labels.mentions[:, :2] for labels in labelled]))
        found = [network.spans(next(in_order), w, given, not is_partial) for w in windows]
        spans = Spans.joined([each.spans for each in found])
        blocks = list(network.arcs(spans, text, is_partial))
        for labels in labelled:
            heads, entities = _gold_of(spans, labels)
            loss = sum(_arc_loss(block, entities, labels) for block in blocks)
            if not labels.is_partial:
                own_heads = heads.split([len(each.spans.starts) for each in found])
                loss += sum(map(_span_loss, found, windows, own_heads, [labels] * len(found)))
            total = total + loss * (_PARTIAL if is_partial else _FURTHER if labels.scheme else 1)
    return total


def _gold_of(spans: Spans, labels: Labels) -> Tensor:
    """The spans' heads, and their entities."""
    gold = {(start, end): rest for start, end, *rest in labels.mentions.tolist()}
    bounds = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
    return spans.starts.new_tensor([gold.get(b, [_NONE] * 2) for b in bounds]).view(-1, 2).T


def _span_loss(found: Found, window: Window, heads: Tensor, labels: Labels) -> Tensor:
    spans, first, is_gold = found.spans, window.words.start, heads != _NONE
    logits = found.logits[..., labels.scheme]
    wanted = torch.zeros_like(logits)
    wanted[spans.starts[is_gold] - first, spans.ends[is_gold] - 1 - first] = 1
    allowed = found.allowed
    mentions = binary_cross_entropy_with_logits(logits[allowed], wanted[allowed], reduction="sum")
    return mentions - _HEADS * found.attention[is_gold, heads[is_gold] - first].sum()


def _arc_loss(block: Scored, entities: Tensor, labels: Labels) -> Tensor:
    """The antecedent is latent (§6.3): all the correct ones share the probability."""
    anaphors = block.anaphors[:, None]
    own = entities[anaphors]

    def is_correct(antecedents: Tensor) -> Tensor:
        return (entities[antecedents] == own) & (own != _NONE) & (antecedents < anaphors)

    is_new = ~is_correct(block.candidates).any(1, keepdim=True)

    def surprise(scores: Tensor, antecedents: Tensor) -> Tensor:
        correct = torch.cat([is_correct(antecedents), is_new], 1)
        scores = pad(scores[..., labels.scheme], (0, 1))
        each = scores.logsumexp(1) - scores.masked_fill(~correct, IMPOSSIBLE).logsumexp(1)
        return each[correct.any(1)].sum()  # a shortlist may have lost them all

    return surprise(block.scores, block.shortlist) + _QUICK * surprise(
        block.quick, block.candidates
    )
