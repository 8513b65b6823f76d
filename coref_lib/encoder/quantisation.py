"""An encoder's linear maps in 8-bit integers.

Each subword has a scale of its own, so no result depends on the rest of the batch. A few of an
encoder's dimensions are many times as large as the others. So inputs are centred and evened out
by a sample's, and the weights make up for it (Xiao et al. 2023, SmoothQuant). ONNX Runtime's own
dynamic quantiser does neither, and its error is four times as large.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, ValueInfoProto
from onnx.helper import make_node, make_opsetid

from coref_lib.encoder.sessions import open_session
from coref_lib.runtime.arrays import Weights

Tensors = dict[str, np.ndarray]
_LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which more would overflow
_TINY = np.float32(1e-12)
_MICROSOFT = "com.microsoft"
_CONSTANTS: Tensors = {
    "last axis": np.array([-1]),
    "step": np.array(1 / 127, np.float32),
    "zero": np.array(128, np.uint8),  # inputs are unsigned
}


class _Linear(NamedTuple):
    input: str
    weight: str
    bias: str | None
    output: str


def quantise(model: ModelProto, weights: Tensors, sample: Sequence[np.ndarray]) -> None:
    """Changes both. The weights are the graph's last inputs, and the sample is its first."""
    maps = {linear.output: linear for linear in _linear_maps(model, weights)}
    seen = _values(model, sorted({each.input for each in maps.values()}), weights, sample)
    nodes, rounded = list[NodeProto](), set[str]()
    for node in model.graph.node:
        if not (linear := maps.get(node.output[0])):
            nodes.append(node)
            continue
        centre, spread = _centre_and_spread(seen[linear.input])
        if linear.input not in rounded:
            rounded.add(linear.input)
            nodes += _rounding(linear.input, centre, spread, weights)
        nodes += _product(linear, centre, spread, weights)
    weights |= _CONSTANTS
    kept = _needed(nodes, {output.name for output in model.graph.output})
    model.graph.ClearField("node")
    model.graph.node.extend(kept)
    model.opset_import.append(make_opsetid(_MICROSOFT, 1))


def _linear_maps(model: ModelProto, weights: Tensors) -> Iterator[_Linear]:
    """PyTorch exports one as a Transpose, a MatMul and perhaps an Add."""
    nodes = model.graph.node
    transposed = {n.output[0]: n.input[0] for n in nodes if n.op_type == "Transpose"}
    sums = {n.input[0]: n for n in nodes if n.op_type == "Add" and n.input[1] in weights}
    for node in nodes:
        if node.op_type == "MatMul" and (weight := transposed.get(node.input[1], "")) in weights:
            add = sums.get(node.output[0])
            yield _Linear(node.input[0], weight, add and add.input[1], (add or node).output[0])


def _values(
    model: ModelProto, names: list[str], weights: Tensors, sample: Sequence[np.ndarray]
) -> Tensors:
    watched = ModelProto()
    watched.CopyFrom(model)
    watched.graph.output.extend(ValueInfoProto(name=name) for name in names)
    inputs = [each.name for each in model.graph.input]
    given = dict(zip(inputs, sample, strict=False)) | {
        n: weights[n] for n in inputs if n in weights
    }
    found = open_session(watched.SerializeToString(), "cpu").run(names, given)
    return dict(zip(names, found, strict=True))


def _centre_and_spread(values: Weights) -> tuple[Weights, Weights]:
    rows = values.reshape(-1, values.shape[-1])
    centre = rows.mean(0)
    reach = np.abs(rows - centre).max(0)
    return centre, np.sqrt(reach + np.median(reach) + _TINY)


def _rounding(x: str, centre: Weights, spread: Weights, weights: Tensors) -> list[NodeProto]:
    weights |= {f"{x} centre": centre, f"{x} evening": 1 / spread}
    return [
        make_node("Sub", [x, f"{x} centre"], [f"{x} centred"]),
        make_node("Mul", [f"{x} centred", f"{x} evening"], [f"{x} even"]),
        make_node("Abs", [f"{x} even"], [f"{x} sizes"]),
        make_node("ReduceMax", [f"{x} sizes", "last axis"], [f"{x} scale"]),
        make_node("Div", [f"{x} even", f"{x} scale"], [f"{x} scaled"]),
        make_node("QuantizeLinear", [f"{x} scaled", "step", "zero"], [f"{x} bytes"]),
    ]


def _product(
    linear: _Linear, centre: Weights, spread: Weights, weights: Tensors
) -> list[NodeProto]:
    x, y, weight = linear.input, linear.output, weights[linear.weight]
    evened = weight * spread
    steps = np.abs(evened).max(1).clip(min=_TINY) / _LARGEST_WEIGHT
    weights[f"{y} weight"] = (evened / steps[:, None]).round().astype(np.int8).T
    weights[f"{y} steps"] = steps
    weights[f"{y} bias"] = weight @ centre + (weights[linear.bias] if linear.bias else 0)
    factors = [f"{x} bytes", f"{y} weight", "step", f"{y} steps", "zero"]
    return [
        make_node("MatMulIntegerToFloat", factors, [f"{y} product"], domain=_MICROSOFT),
        make_node("Mul", [f"{y} product", f"{x} scale"], [f"{y} unscaled"]),
        make_node("Add", [f"{y} unscaled", f"{y} bias"], [y]),
    ]


def _needed(nodes: list[NodeProto], wanted: set[str]) -> list[NodeProto]:
    kept = []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(node.input)
            kept.append(node)
    return kept[::-1]
