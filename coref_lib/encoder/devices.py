"""Where the network runs, and in what precision."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import torch

from coref_lib.runtime.errors import InputError

Task = TypeVar("Task")
Done = TypeVar("Done")


def device_named(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"the device should be auto, cpu or cuda, and not {name!r}")
    has_gpu = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not has_gpu:
        raise InputError("PyTorch finds no GPU here; leave out --device cuda")
    return torch.device("cuda" if has_gpu else "cpu")


def use_threads(count: int | None) -> None:
    """PyTorch's own default takes no notice of a container's limit."""
    torch.set_num_threads(count or min(torch.get_num_threads(), joblib.cpu_count()))


def side_by_side(
    work: Callable[[Task], Done], tasks: Sequence[Task], device: torch.device
) -> list[Done]:
    """A task for each of PyTorch's threads keeps the cores busier than one task for them all."""
    count, work = torch.get_num_threads(), torch.inference_mode()(work)
    if device.type != "cpu" or not 1 < count <= len(tasks):
        return list(map(work, tasks))
    try:
        with ThreadPoolExecutor(count, initializer=use_threads, initargs=(1,)) as pool:
            return list(pool.map(work, tasks))
    finally:
        use_threads(count)  # or any thread that starts later would get one


def has_quick_integers(device: torch.device) -> bool:
    return device.type == "cpu" and torch.cpu._is_avx2_supported()


def quickest_float(device: torch.device) -> torch.dtype:
    """Without instructions for it, bfloat16 is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32
