"""The layers in PyTorch, with peft's own adapters, as the oracle for their graphs."""

import numpy as np

from coref_lib.encoder.graphs import encoder_of
from coref_lib.encoder.inference import Ranker
from coref_lib.encoder.network import SCORE_TAGS, SCORE_TYPES
from coref_lib.encoder.subwords import subwords_of, windows_of
from tests.corpora import SAMPLE, read


def in_pytorch(trained, folder, vocabulary):
    import torch

    from coref_lib.encoder.pytorch.layers import Layers, TorchNetwork
    from coref_lib.encoder.pytorch.pretrained import load_pretrained, with_adapters

    about = trained.description
    encoder = load_pretrained(folder, about.depth)
    if not about.whole:
        encoder = with_adapters(encoder, about.rank, about.layers)
    layers = Layers(encoder, about.schemes, about.whole)
    layers.load_state_dict({n: torch.tensor(w) for n, w in trained.weights.items()}, strict=False)
    return TorchNetwork(layers.eval().requires_grad_(False), vocabulary, "cpu")


def results_of(network, are_mentions, about):
    """Of a text in windows of several lengths, so that some are padded."""
    text = subwords_of(read(SAMPLE / "dev.conll")[0].document, network.vocabulary)
    windows, given = list(windows_of(text, 40, 60)), np.array([[0, 2], [5, 6], [7, 9]])
    found = [
        network.spans(states, windows[number], given, not are_mentions)
        for number, states in network.states(windows, list(range(len(windows))))
    ]
    (block,) = network.arcs(spans := network.joined([it.spans for it in found]), are_mentions)
    best = np.sort(network.as_numpy(block.scores).T[:, 1:], 0)[-1]  # the first has no antecedent
    types = network.run(SCORE_TYPES, spans.vectors) if about.has_types else []
    tags = network.run(SCORE_TAGS, found[0].words) if about.has_tags else []
    return [*map(network.as_numpy, [*spans, *types, *tags]), best]


def assert_as_in_pytorch(trained, copy):
    graphs = Ranker(trained, copy, threads=1, in_integers=False, caches=False).network
    with encoder_of(trained, copy) as folder:
        layers = in_pytorch(trained, folder, graphs.vocabulary)
    for are_mentions in False, True:
        found, wanted = (results_of(n, are_mentions, trained.description) for n in (graphs, layers))
        for own, other in zip(found, wanted, strict=True):
            assert len(own) >= 2
            np.testing.assert_allclose(own, other, atol=2e-3)
