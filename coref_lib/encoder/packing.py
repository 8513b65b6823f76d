"""A whole encoder in a quarter of its size, for a model's file to hold."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors.numpy

from coref_lib.encoder import hub
from coref_lib.encoder.quantisation import Tensors, rounded

_STEPS = " steps"


def packed(weights: Tensors, pretrained: Path) -> bytes:
    """With the vocabulary of the encoder that the weights were tuned from."""
    tensors: Tensors = {name: np.fromfile(pretrained / name, np.uint8) for name in hub.VOCABULARY}
    for name, weight in weights.items():
        if weight.ndim == 2:
            tensors[name], tensors[name + _STEPS] = rounded(weight, largest=127)
        else:
            tensors[name] = weight
    return safetensors.numpy.save(tensors)


@contextmanager
def unpacked(encoder: bytes) -> Iterator[Path]:
    """As a folder like the hub's, until the block ends."""
    tensors = safetensors.numpy.load(encoder)
    for name in [name for name in tensors if name + _STEPS in tensors]:
        tensors[name] = tensors[name] * tensors.pop(name + _STEPS)[:, None]
    with tempfile.TemporaryDirectory() as folder:
        for name in hub.VOCABULARY:
            tensors.pop(name).tofile(Path(folder, name))
        safetensors.numpy.save_file(tensors, Path(folder, hub.WEIGHTS))
        yield Path(folder)
