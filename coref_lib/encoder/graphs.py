"""ONNX graphs, given a model's weights. A graph is ours or exported here, and never a model's."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
import xxhash
from filelock import FileLock
from huggingface_hub.constants import HF_ASSETS_CACHE

from coref_lib.encoder import hub
from coref_lib.encoder.model_file import ADAPTER_SCALE, TrainedNetwork
from coref_lib.encoder.network import ENCODE
from coref_lib.encoder.packing import unpacked
from coref_lib.encoder.quantisation import Tensors, quantise, sample_for
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.runtime.stored_files import fingerprint
from coref_schemas.stored import Encoder, EncoderDescription

_HERE = Path(__file__).parent
EXPORTED = _HERE / "exported"  # by scripts/export_graphs.py, without weights
_DOWN = re.compile(r"encoder\.base_model\.model\.(.+)\.lora_A\.default\.weight")  # as peft names it
# A change to one of these outdates what is cached.
_IN_PYTORCH = "pytorch/export.py", "pytorch/layers.py", "pytorch/pretrained.py"
_MAKERS = "graphs.py", "packing.py", "quantisation.py", *_IN_PYTORCH
GRAPH, _WEIGHTS, _CHECKSUM = "encoder.onnx", "weights", "checksum"


def shipped_graph(encoder: Encoder, depth: int | None, whole: bool) -> Path:
    return EXPORTED / f"{ENCODE}.{encoder.checksum[:16]}.{depth or 'all'}{'.whole' * whole}.onnx"


def encoder_of(trained: TrainedNetwork, copy: str | None) -> AbstractContextManager[Path]:
    """Its folder, until the block ends."""
    if trained.encoder:
        return unpacked(trained.encoder)
    return nullcontext(hub.checked_folder(trained.description.encoder, copy))


def head_graph(part: str, trained: TrainedNetwork) -> bytes:
    model = onnx.load(EXPORTED / f"{part}.onnx")
    return with_weights(model, _in_float32(trained.weights)).SerializeToString()


def with_weights(model: onnx.ModelProto, weights: Tensors) -> onnx.ModelProto:
    """They are inputs until now. As constants, ONNX Runtime can lay them out for speed."""
    graph = model.graph
    used = {name for node in graph.node for name in node.input} & weights.keys()
    graph.initializer.extend(onnx.numpy_helper.from_array(weights[n], n) for n in sorted(used))
    others = [each for each in graph.input if each.name not in weights]
    graph.ClearField("input")
    graph.input.extend(others)
    return model


@contextmanager
def adapted_folder(
    trained: TrainedNetwork, copy: str | None, in_integers: bool, caches: bool
) -> Iterator[Path]:
    """The adapted encoder's graph and vocabulary, until the block ends.

    Of several processes, one makes them. Only then is the pretrained encoder needed.
    """
    cached = _place_in_cache(trained, in_integers)
    with ExitStack() as stack:
        if caches:
            with suppress(OSError, NotImplementedError):  # read-only, or without locks
                stack.enter_context(FileLock(cached.with_suffix(".lock")))
        if not _is_whole(made := cached):
            made = Path(stack.enter_context(tempfile.TemporaryDirectory()), "graph")
            with encoder_of(trained, copy) as folder:
                _save(_adapted(trained, folder, in_integers), folder, made)
            if caches:
                shutil.rmtree(cached, ignore_errors=True)
                with suppress(OSError):
                    shutil.copytree(made, cached)
        yield made


def _place_in_cache(trained: TrainedNetwork, in_integers: bool) -> Path:
    code = [(_HERE / name).read_text(encoding="utf-8") for name in _MAKERS]
    about = trained.description
    made_from = trained.checksum, about.encoder.checksum, about.depth, in_integers, code
    return Path(HF_ASSETS_CACHE, "coref-beam", fingerprint(made_from))


def _save(model: onnx.ModelProto, pretrained: Path, folder: Path) -> None:
    """With the weights apart, since a graph's own file holds only 2 GB."""
    folder.mkdir()
    onnx.save(model, folder / GRAPH, save_as_external_data=True, location=_WEIGHTS)
    for name in hub.VOCABULARY:
        shutil.copyfile(pretrained / name, folder / name)
    (folder / _CHECKSUM).write_bytes(_checksum_of(folder))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum_of(folder)
    except OSError:
        return False


def _checksum_of(folder: Path) -> bytes:
    digest = xxhash.xxh3_64()
    for name in GRAPH, _WEIGHTS, *hub.VOCABULARY:
        with (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.digest()


def _adapted(trained: TrainedNetwork, folder: Path, in_integers: bool) -> onnx.ModelProto:
    about = trained.description
    model, pretrained = pretrained_graph(about, folder)
    weights = with_adapters_merged(pretrained | _in_float32(trained.weights))
    if in_integers:
        quantise(model, weights, sample_for(Vocabulary.for_model(folder, about)))
    return with_weights(model, weights)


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
