"""The layers as ONNX graphs without weights: each weight is an input, under its own name."""

import logging
import warnings
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from coref_lib.encoder.network import ENCODE
from coref_lib.encoder.pytorch.layers import Layers
from coref_lib.encoder.pytorch.pretrained import load_pretrained
from coref_lib.runtime.errors import InputError

_OPSET = 23  # the first with Attention


class _Method(nn.Module):
    """PyTorch calls, and exports, only `forward`."""

    def __init__(self, layers: Layers, part: str) -> None:
        super().__init__()
        self.layers, self._find = layers, attrgetter(part)

    def forward(self, *inputs: Tensor) -> Any:
        return self._find(self.layers)(*inputs)


class _WithoutWeights(nn.Module):
    def __init__(self, method: _Method, names: list[str]) -> None:
        super().__init__()
        self._hidden = method, [f"layers.{name}" for name in names]  # a tuple is no submodule

    def forward(self, inputs: list[Tensor], weights: list[Tensor]) -> Any:
        method, names = self._hidden
        named = dict(zip(names, weights, strict=True))
        return torch.func.functional_call(method, named, tuple(inputs))


def export(layers: Layers, part: str, example: Sequence[Any]) -> onnx.ModelProto:
    """A head's graph takes weights of any size, and so fits each encoder and number of schemes."""
    owners = ("encoder.", "mix") if part == ENCODE else part.partition(".")[0]
    weights = {n: w.detach() for n, w in layers.named_parameters() if n.startswith(owners)}
    inputs = [torch.as_tensor(each).detach().clone() for each in example]
    sizes = [None if part == ENCODE else [Dim.AUTO] * w.dim() for w in weights.values()]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it would miss torchvision
    with warnings.catch_warnings(action="ignore"):
        model = torch.onnx.export(
            _WithoutWeights(_Method(layers, part).eval(), list(weights)).eval(),
            (inputs, list(weights.values())),
            input_names=[*(f"input {n}" for n in range(len(inputs))), *weights],
            dynamic_shapes=([[Dim.AUTO] * each.dim() for each in inputs], sizes),
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
        ).model_proto
    graph = model.graph
    for each in model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer:
        each.ClearField("metadata_props")  # stack traces, with the paths of this machine
    graph.ClearField("value_info")
    unused = weights.keys() - {name for node in graph.node for name in node.input}
    for each in [each for each in graph.input if each.name in unused]:
        graph.input.remove(each)
    return model


def encoder_with_weights(folder: Path) -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    layers = Layers(load_pretrained(folder), schemes=1)
    graph = _encoder_graph(folder, (folder / "config.json").read_bytes())
    return onnx.load_from_string(graph), {
        n: w.detach().numpy() for n, w in layers.named_parameters()
    }


@lru_cache(maxsize=1)
def _encoder_graph(folder: Path, config: bytes) -> bytes:
    """Training wants it after each epoch. The config decides what it is."""
    layers, ids = Layers(load_pretrained(folder), schemes=1), np.ones((2, 9), np.int64)
    if layers.encoder._supports_sdpa:
        layers.encoder.set_attn_implementation("sdpa")
    try:
        return export(layers, ENCODE, [ids, ids > 0]).SerializeToString()
    except torch.onnx.OnnxExporterError as error:
        cause = (
            f"PyTorch cannot export this encoder to ONNX: {str(error.__cause__).splitlines()[0]}"
        )
        raise InputError(cause, str(folder)) from error
