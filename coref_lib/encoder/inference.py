"""Loading a network to predict with, and running it up to each span's ranked candidates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from coref_lib.documents.document import Document
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.network import Network, Spans
from coref_lib.encoder.precision import has_quick_integers, quantise, quickest_float, side_by_side
from coref_lib.encoder.pretrained import load_pretrained, merge_adapters
from coref_lib.encoder.ranking import Ranking
from coref_lib.encoder.subwords import Subwords, subwords_of, windows_of
from coref_lib.runtime.arrays import Integers
from coref_lib.runtime.errors import InputError

_WINDOW = 400  # subwords
# Any text shows which of the encoder's dimensions are large. A fixed one keeps results repeatable.
_SAMPLE = """In 1998 , Dr. Iris Okafor ( then 41 ) left the University of Ghent to restore two old
mills . " I did n't think that they would last , " she told her brother 's friends , but it worked :
the town now sells its flour in Paris . Have you seen this yourself ?"""


def rank(
    network: Network, documents: Sequence[Document], given: Sequence[Integers] | None = None
) -> list[Ranking]:
    """`given` has each document's mentions, under the setting `gold_mentions`."""
    texts = {n: subwords_of(d, network.tokenizer) for n, d in enumerate(documents) if d.words}
    size, limit = min(_WINDOW, network.limit), network.limit
    owned = [(n, w) for n, text in texts.items() for w in windows_of(text, size, limit)]
    windows = [window for _, window in owned]
    parts: list[dict[int, Spans]] = [{} for _ in documents]

    def find_spans(batch: list[int]) -> None:
        for number, states in network.states(windows, batch):
            owner, window = owned[number]
            known = torch.as_tensor(np.zeros((0, 2), np.int64) if given is None else given[owner])
            parts[owner][number] = network.spans(states, window, known, given is None).spans

    def rank_spans(owner: int) -> Ranking:
        own = [parts[owner].pop(number) for number in sorted(parts[owner])]
        return _ranking(network, own, texts.get(owner), given is not None)

    side_by_side(find_spans, network.batches(windows), network.mix.device)
    return side_by_side(rank_spans, range(len(documents)), network.mix.device)


def _ranking(
    network: Network, parts: list[Spans], text: Subwords | None, are_mentions: bool
) -> Ranking:
    if text is None or not any(len(part.starts) for part in parts):
        none = np.zeros((0, 2), np.int64)
        return Ranking(none, none[:, 0], np.zeros((0, network.schemes)), none, np.zeros((0, 2)))
    spans = Spans.joined(parts)
    parts.clear()
    blocks = [(b.shortlist, b.scores[..., 0]) for b in network.arcs(spans, text, are_mentions)]
    columns = torch.stack([spans.starts, spans.ends], 1), spans.heads, spans.logits
    arcs = map(torch.cat, zip(*blocks, strict=True))
    return Ranking(*(column.cpu().numpy() for column in (*columns, *arcs)))


def merged_network(trained: TrainedHeads, folder: Path) -> Network:
    """In float32, on the CPU."""
    network = Network(load_pretrained(folder), trained.description.schemes)
    weights = {name: torch.tensor(array).float() for name, array in trained.weights.items()}
    merge_adapters(network.encoder, weights)
    if weights.keys() != {name for name, w in network.named_parameters() if w.requires_grad}:
        raise InputError("the model's weights do not fit its encoder", str(folder))
    network.load_state_dict(weights, strict=False)
    return network.eval()


def quickened(network: Network, device: torch.device) -> Network:
    """In the quickest precision that the device has."""
    if network.encoder._supports_sdpa:
        network.encoder.set_attn_implementation("sdpa")
    if has_quick_integers(device):
        quantise(network.encoder, lambda: rank(network, [Document("", _SAMPLE.split(), [0])]))
    else:
        network.encoder.to(quickest_float(device))
    return network.to(device)
