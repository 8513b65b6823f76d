"""From a model's file and its encoder's folder to a network that is ready to predict."""

from pathlib import Path

import torch

from coref_lib.documents.document import Document
from coref_lib.encoder.adapters import merge_adapters
from coref_lib.encoder.devices import has_quick_integers, quickest_float
from coref_lib.encoder.inference import rank
from coref_lib.encoder.int8 import quantise
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.network import Network
from coref_lib.encoder.pretrained import load_pretrained
from coref_lib.runtime.errors import InputError

# Any text shows which of the encoder's dimensions are large. A fixed one keeps results repeatable.
_SAMPLE = """In 1998 , Dr. Iris Okafor ( then 41 ) left the University of Ghent to restore two old
mills . " I did n't think that they would last , " she told her brother 's friends , but it worked :
the town now sells its flour in Paris . Have you seen this yourself ?"""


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
