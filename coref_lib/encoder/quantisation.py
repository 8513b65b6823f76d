"""A network's linear maps in 8-bit integers.

Each subword has a scale of its own, so no result depends on the rest of the batch. A few of an
encoder's dimensions, in its states or its weights, are many times as large as the others. So inputs
are centred by a sample's, and the two share the unevenness (Xiao et al. 2023, SmoothQuant).
ONNX Runtime's own dynamic quantiser does neither, and its error is many times as large.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, ValueInfoProto
from onnx.helper import make_attribute, make_node, make_opsetid

from coref_lib.encoder.sessions import open_session
from coref_lib.encoder.subwords import Vocabulary, shapes_of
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
# Any text shows which of the encoder's dimensions are large. A fixed one keeps results repeatable.
SAMPLE = (
    "In 1998, Dr. Iris Okafor (then 41) left the University of Ghent to restore two old mills. "
    "\"I didn't think that they would last,\" she told her brother's friends, but it worked: "
    "the town now sells its flour in Paris. Have you seen this yourself?"
)


class _Linear(NamedTuple):
    input: str
    weight: str
    bias: str | None
    output: str


def sample_for(vocabulary: Vocabulary) -> list[np.ndarray]:
    """As `Vocabulary.padded` would give it."""
    encoded = vocabulary.tokenizer.encode(SAMPLE)
    shapes = [shapes_of(SAMPLE, encoded.offsets)] if vocabulary.has_shapes else []
    rows: list[Sequence[int]] = [encoded.ids, [True] * len(encoded.ids), *shapes]
    return [np.array([row[: vocabulary.limit]]) for row in rows]


def quantise(
    model: ModelProto, weights: Tensors, sample: Sequence[np.ndarray], narrowest: int = 0
) -> None:
    """Changes both. The weights are the graph's last inputs, and the sample is its first."""
    linears = _linear_maps(model, weights)
    maps = {it.output: it for it in linears if min(weights[it.weight].shape) >= narrowest}
    seen = _values(model, sorted({each.input for each in maps.values()}), weights, sample)
    nodes, evenings = list[NodeProto](), dict[str, tuple[Weights, Weights]]()
    for node in model.graph.node:
        if not (linear := maps.get(node.output[0])):
            nodes.append(node)
            continue
        if (x := linear.input) not in evenings:
            readers = [weights[each.weight] for each in maps.values() if each.input == x]
            evenings[x] = centre_and_spread(seen[x], np.concatenate(readers))
            nodes += _rounding(x, *evenings[x], weights)
        nodes += _product(linear, *evenings[x], weights)
    weights |= _CONSTANTS
    kept = _needed(nodes, {output.name for output in model.graph.output})
    model.graph.ClearField("node")
    model.graph.node.extend(kept)
    model.opset_import.append(make_opsetid(_MICROSOFT, 1))


def _linear_maps(model: ModelProto, weights: Tensors) -> Iterator[_Linear]:
    """PyTorch exports one as a Gemm, or as a Transpose, a MatMul and perhaps an Add."""
    nodes = model.graph.node
    transposed = {n.output[0]: n.input[0] for n in nodes if n.op_type == "Transpose"}
    sums = {n.input[0]: n for n in nodes if n.op_type == "Add" and n.input[1] in weights}
    for node in nodes:
        if make_attribute("transB", 1) in node.attribute and node.input[1] in weights:
            yield _Linear(node.input[0], node.input[1], "".join(node.input[2:]), node.output[0])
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


def centre_and_spread(values: Weights, weight: Weights) -> tuple[Weights, Weights]:
    rows = values.reshape(-1, values.shape[-1])
    centre = rows.mean(0)
    reach = np.abs(rows - centre).max(0)
    largest = np.abs(weight).max(0)
    return centre, np.sqrt((reach + np.median(reach) + _TINY) / (largest + _TINY))


def rounded(weight: Weights, largest: int = _LARGEST_WEIGHT) -> tuple[np.ndarray, Weights]:
    """The integers, and each row's step."""
    steps = np.abs(weight).max(1).clip(min=_TINY) / largest
    return (weight / steps[:, None]).round().astype(np.int8), steps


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
    integers, weights[f"{y} steps"] = rounded(weight * spread)
    weights[f"{y} weight"] = integers.T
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
