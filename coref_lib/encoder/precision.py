"""Where the network runs, and in what precision: 8-bit integers where those are quick."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from coref_lib.runtime.arrays import Weights
from coref_lib.runtime.errors import InputError
from coref_lib.runtime.kernels import kernel

Task = TypeVar("Task")
Done = TypeVar("Done")
_LARGEST_INPUT, _ZERO = 127, 128  # inputs are unsigned
_LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which more would overflow
_TINY, _NO_SIGN = np.float32(1e-12), np.int32(2**31 - 1)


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


class Int8Linear(nn.Module):
    """Each subword has a scale of its own, so no result depends on the rest of the batch.

    A few of an encoder's dimensions are many times as large as the others. So inputs are centred
    and evened out by a sample's, and the weights make up for it (Xiao et al. 2023, SmoothQuant).
    """

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        sample = sample.flatten(0, -2)
        centre = sample.mean(0)
        reach = (sample - centre).abs().amax(0)
        spread = (reach + reach.median()).sqrt()
        self._evening, self._shift = (1 / spread).numpy(), (-centre / spread).numpy()
        weight = linear.weight * spread
        units = weight.abs().amax(1, keepdim=True).clamp(min=float(_TINY)) / _LARGEST_WEIGHT
        packed = torch.ops.onednn.qlinear_prepack((weight / units).round().to(torch.int8), None)
        self._weight = packed, units.flatten(), torch.zeros(len(units), dtype=torch.long)
        self._bias = linear(centre)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2).contiguous().numpy()
        rounded, units = map(torch.from_numpy, _rounded(rows, self._evening, self._shift))
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = torch.addcmul(self._bias, products, units, out=products)
        return outputs.unflatten(0, inputs.shape[:-1])


@kernel
def _rounded(rows: Weights, evening: Weights, shift: Weights) -> tuple[NDArray[np.uint8], Weights]:
    """The evened rows as bytes, and what 1 is worth in each. PyTorch would take five passes."""
    rounded, units = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.float32)
    row = np.empty(rows.shape[1], np.float32)
    bits = row.view(np.int32)  # without their sign they sort as the floats do, and far quicker
    for i in range(len(rows)):
        for j in range(len(row)):
            row[j] = shift[j] + rows[i, j] * evening[j]
        largest = np.int32(0)
        for j in range(len(row)):
            largest = max(largest, np.int32(bits[j] & _NO_SIGN))
        units[i, 0] = max(np.int32(largest).view(np.float32), _TINY) / np.float32(_LARGEST_INPUT)
        scale = np.float32(1) / units[i, 0]
        for j in range(len(row)):
            rounded[i, j] = np.int32(row[j] * scale + np.float32(_ZERO + 0.5))
    return rounded, units


@torch.no_grad()
def quantise(encoder: nn.Module, run_sample: Callable[[], object]) -> None:
    """Replaces the linear maps that the sample passes through."""
    samples: dict[nn.Module, Tensor] = {}
    maps = {name: m for name, m in encoder.named_modules() if isinstance(m, nn.Linear)}
    hooks = [
        m.register_forward_pre_hook(lambda m, x: samples.update({m: x[0]})) for m in maps.values()
    ]
    run_sample()
    for hook in hooks:
        hook.remove()
    for name, linear in maps.items():
        if linear in samples and samples[linear].dim() == 3:
            encoder.set_submodule(name, Int8Linear(linear, samples.pop(linear)))
