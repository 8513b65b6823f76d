"""ONNX Runtime, and where it runs."""

import ctypes
import os
import sys
import weakref
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import onnxruntime

from coref_lib.encoder.network import Network
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.runtime.errors import InputError

Session: TypeAlias = onnxruntime.InferenceSession
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_FATAL = 4
_OPEN = weakref.WeakSet[Session]()
_NO_WORK = '<ir_version: 10, opset_import: ["": 21]> g (float x) => (float y) { y = Identity(x) }'


def device_named(name: str) -> str:
    """cpu or cuda."""
    lack = None if name == "cpu" else _why_no_gpu()
    if lack and name == "cuda":
        raise InputError(f"{lack}. Or leave out --device cuda")
    return "cpu" if lack or name == "cpu" else "cuda"


@cache
def _why_no_gpu() -> str | None:
    if _PROVIDERS["cuda"] not in onnxruntime.get_available_providers():
        commands = "pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
        return f"this ONNX Runtime has no CUDA provider. For one, run: {commands}"
    from onnx import parser

    # Without a GPU, a session turns to the CPU. What it prints must not go among our results.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
        trial = open_session(parser.parse_model(_NO_WORK).SerializeToString(), "cuda")
    works = _PROVIDERS["cuda"] in trial.get_providers()
    return (
        None if works else "ONNX Runtime cannot use a GPU here; it needs one, with CUDA and cuDNN"
    )


def open_session(graph: Path | bytes, device: str, threads: int = 1) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _FATAL
    # Idle threads would spin, on the cores that other sessions and the parser need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # shapes seldom repeat
    slower = ["SkipLayerNormFusion"] if device == "cpu" else []
    session = Session(graph, options, [_PROVIDERS[device]], disabled_optimizers=slower)
    _OPEN.add(session)
    return session


@dataclass
class OnnxNetwork(Network):
    sessions: dict[str, Session]
    vocabulary: Vocabulary
    device: str

    @classmethod
    def open(cls, folder: Path, vocabulary: Vocabulary, device: str, threads: int) -> Self:
        graphs = folder.glob("[!.]*.onnx")
        sessions = {it.stem: open_session(it, device, threads) for it in graphs}
        return cls(sessions, vocabulary, device)

    def __post_init__(self) -> None:
        if self.device == "cpu":  # more padding could reorder a sum, and so change a result
            self.slack = 0

    def run(self, part: str, *inputs: np.ndarray) -> list[np.ndarray]:
        names = (each.name for each in self.sessions[part].get_inputs())
        return self.sessions[part].run(None, dict(zip(names, inputs, strict=True)))

    def concatenate(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)

    def as_numpy(self, array: np.ndarray) -> np.ndarray:
        return array


def _never_close_inherited() -> None:
    """In a forked process one still runs, but closing it would wait for ever for its threads."""
    for session in _OPEN:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


os.register_at_fork(after_in_child=_never_close_inherited)
