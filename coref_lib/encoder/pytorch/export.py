"""The layers as ONNX graphs without weights: each weight is an input, under its own name."""

import logging
import warnings
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from torch import Tensor, nn
from torch.export import Dim

from coref_lib.encoder.network import ENCODE
from coref_lib.encoder.pytorch.layers import Layers
from coref_lib.encoder.pytorch.pretrained import load_pretrained
from coref_lib.encoder.sessions import open_session
from coref_lib.encoder.subwords import SHAPES, Vocabulary
from coref_lib.runtime.errors import InputError

_OPSET = 23  # the first with Attention
# Training wants its encoder's graph after each epoch.
_BY_CONFIG: dict[tuple[bytes, int | None, bool], bytes] = {}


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
    owners = ("encoder.", "mix", "shapes") if part == ENCODE else part.partition(".")[0]
    weights = {n: w.detach() for n, w in layers.named_parameters() if n.startswith(owners)}
    inputs = [torch.as_tensor(each).detach().clone() for each in example]
    sizes = [None if part == ENCODE else [Dim.AUTO] * w.dim() for w in weights.values()]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it would miss torchvision
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _WithoutWeights(_Method(layers, part).eval(), list(weights)).eval(),
            (inputs, list(weights.values())),
            input_names=[*(f"input {n}" for n in range(len(inputs))), *weights],
            dynamic_shapes=([[Dim.AUTO] * each.dim() for each in inputs], sizes),
            opset_version=_OPSET,
            dynamo=True,
            verbose=False,
            optimize=False,  # it would fuse rotary embeddings in a way that fails on a batch
        )
    onnxscript.optimizer.optimize(program.model)
    model = program.model_proto
    graph = model.graph
    for each in model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer:
        each.ClearField("metadata_props")  # stack traces, with the paths of this machine
    graph.ClearField("value_info")
    unused = weights.keys() - {name for node in graph.node for name in node.input}
    for each in [each for each in graph.input if each.name in unused]:
        graph.input.remove(each)
    return model


def encoder_with_weights(
    folder: Path, depth: int | None, has_shapes: bool = False
) -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    layers = Layers(load_pretrained(folder, depth), 1, has_shapes).eval()
    weights = {name: weight.detach().numpy() for name, weight in layers.named_parameters()}
    if (config := ((folder / "config.json").read_bytes(), depth, has_shapes)) not in _BY_CONFIG:
        longest = Vocabulary.of(folder).limit
        try:
            _BY_CONFIG[config] = _checked_graph(layers, weights, longest)
        except Exception as error:  # PyTorch and ONNX Runtime have many kinds
            why = str(error.__cause__ or error).partition("\n")[0]
            raise InputError(f"this encoder does not export to ONNX: {why}", str(folder)) from error
    return onnx.load_from_string(_BY_CONFIG[config]), weights


@torch.no_grad()
def _checked_graph(layers: Layers, weights: dict[str, np.ndarray], longest: int) -> bytes:
    """Tracing can fix a size or a branch without a word, so it is tried on other sizes."""
    if layers.encoder._supports_sdpa:
        layers.encoder.set_attn_implementation("sdpa")
    graph = export(layers, ENCODE, _example(layers, [9, 7])).SerializeToString()
    session, inputs = open_session(graph, "cpu"), _example(layers, [longest, longest // 2, 3])
    given, mask = {f"input {n}": each for n, each in enumerate(inputs)} | weights, inputs[1]
    (found,) = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})
    (wanted,) = layers.encode(*map(torch.tensor, inputs))
    if not np.linalg.norm((found - wanted.numpy())[mask]) <= 1e-3 * np.linalg.norm(found[mask]):
        raise ValueError("its graph gives other results than PyTorch does")
    return graph


def _example(layers: Layers, lengths: list[int]) -> list[np.ndarray]:
    places = np.tile(np.arange(lengths[0]), (len(lengths), 1))
    shapes = [] if layers.shapes is None else [places % SHAPES]
    return [5 + places % 50, places < np.array(lengths)[:, None], *shapes]
