"""ONNX graphs, given a model's weights. A graph is ours or exported here, and never a model's."""

import re
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy

from coref_lib.documents.document import Document
from coref_lib.encoder import hub
from coref_lib.encoder.model_file import ADAPTER_SCALE, TrainedNetwork
from coref_lib.encoder.network import (
    EMBED_SPANS,
    ENCODE,
    HEADS,
    SCORE_ARCS,
    SCORE_SPANS,
    SCORE_TAGS,
    SCORE_TYPES,
    Array,
    Found,
    Network,
)
from coref_lib.encoder.packing import unpacked
from coref_lib.encoder.quantisation import SAMPLE, Tensors, quantise, sample_for
from coref_lib.encoder.sessions import OnnxNetwork
from coref_lib.encoder.subwords import Vocabulary, subwords_of, windows_of
from coref_schemas.stored import Encoder, EncoderDescription

EXPORTED = Path(__file__).with_name("exported")  # by scripts/export_graphs.py, without weights
_DOWN = re.compile(r"encoder\.base_model\.model\.(.+)\.lora_A\.default\.weight")  # as peft names it
_NARROWEST = 128  # of a head's maps in integers; narrower ones take little time


def shipped_graph(encoder: Encoder, depth: int | None, whole: bool) -> Path:
    return EXPORTED / f"{ENCODE}.{encoder.checksum[:16]}.{depth or 'all'}{'.whole' * whole}.onnx"


def encoder_of(trained: TrainedNetwork, copy: str | None) -> AbstractContextManager[Path]:
    """Its folder, until the block ends."""
    if trained.encoder:
        return unpacked(trained.encoder)
    return nullcontext(hub.checked_folder(trained.description.encoder, copy))


def with_weights(model: onnx.ModelProto, weights: Tensors) -> onnx.ModelProto:
    """They are inputs until now. As constants, ONNX Runtime can lay them out for speed."""
    graph = model.graph
    used = {name for node in graph.node for name in node.input} & weights.keys()
    graph.initializer.extend(onnx.numpy_helper.from_array(weights[n], n) for n in sorted(used))
    others = [each for each in graph.input if each.name not in weights]
    graph.ClearField("input")
    graph.input.extend(others)
    return model


def save_graphs(trained: TrainedNetwork, copy: str | None, in_integers: bool, folder: Path) -> None:
    """Into a new folder, beside the vocabulary."""
    folder.mkdir()
    about, own = trained.description, _in_float32(trained.weights)
    with encoder_of(trained, copy) as pretrained:
        encoder, weights = pretrained_graph(about, pretrained)
        for name in hub.VOCABULARY:
            shutil.copyfile(pretrained / name, folder / name)
    weights, vocabulary = with_adapters_merged(weights | own), Vocabulary.for_model(folder, about)
    if in_integers:
        quantise(encoder, weights, sample_for(vocabulary))
    # The weights go apart, since a graph's own file holds only 2 GB.
    apart = {"save_as_external_data": True, "location": "weights"}
    onnx.save(with_weights(encoder, weights), folder / f"{ENCODE}.onnx", **apart)
    has = {SCORE_TYPES: about.has_types, SCORE_TAGS: about.has_tags}
    for part in HEADS:
        if has.get(part, True):
            _save_head(part, own, folder)
    if in_integers and about.whole:  # only beside so small an encoder do the heads take much time
        network = _Watched.open(folder, vocabulary, "cpu", 1)
        try_out(network, re.findall(r"\w+|\S", SAMPLE))
        for part in SCORE_SPANS, EMBED_SPANS, SCORE_ARCS:
            _save_head(part, dict(own), folder, network.inputs[part])


def _save_head(part: str, weights: Tensors, folder: Path, sample: Sequence[Array] = ()) -> None:
    """In integers, if there is a sample of its inputs."""
    head = onnx.load(EXPORTED / f"{part}.onnx")
    if sample:
        quantise(head, weights, sample, _NARROWEST)
    onnx.save(with_weights(head, weights), folder / f"{part}.onnx")


@dataclass
class _Watched(OnnxNetwork):
    inputs: dict[str, Sequence[Array]] = field(default_factory=dict)

    def run(self, part: str, *inputs: Array) -> list[Array]:
        self.inputs[part] = inputs
        return super().run(part, *inputs)


def try_out(network: Network, words: list[str]) -> Found:
    """Takes one window of words through the encoder, and the heads for spans and arcs."""
    vocabulary = network.vocabulary
    text = subwords_of(Document("", words, [0]), vocabulary)
    window = next(windows_of(text, vocabulary.limit, vocabulary.limit))
    ((_, states),) = network.states([window], [0])
    found = network.spans(states, window, np.zeros((0, 2), np.int64), searches=True)
    next(network.arcs(network.joined([found.spans]), are_mentions=False))
    return found


def pretrained_graph(about: EncoderDescription, folder: Path) -> tuple[onnx.ModelProto, Tensors]:
    if (shipped := shipped_graph(about.encoder, about.depth, about.whole)).exists():
        stored = safetensors.numpy.load_file(folder / hub.WEIGHTS)
        weights = {f"encoder.{name.removeprefix('roberta.')}": w for name, w in stored.items()}
        return onnx.load(shipped), weights
    hub.require_extra(f"the first use of a model on {about.encoder.name}")
    from coref_lib.encoder.pytorch.export import encoder_with_weights

    return encoder_with_weights(folder, about.depth, about.whole)


def with_adapters_merged(weights: Tensors) -> Tensors:
    merged = dict(weights)
    for found in filter(None, map(_DOWN.fullmatch, weights)):
        down, up = merged.pop(found[0]), merged.pop(found[0].replace("lora_A", "lora_B"))
        name = f"encoder.{found[1]}.weight"
        merged[name] = weights[name] + (ADAPTER_SCALE * up) @ down
    return merged


def _in_float32(weights: Tensors) -> Tensors:
    return {name: weight.astype(np.float32) for name, weight in weights.items()}
