"""Frozen linear maps in 8-bit integers, forwards and backwards (Wortsman et al. 2023).

On a CPU without bfloat16 they are over twice as fast. The rounding is that of `quantisation`.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from coref_lib.encoder.quantisation import centre_and_spread, rounded
from coref_lib.runtime.arrays import Weights

_ZERO = 128  # inputs are unsigned


class _Product:
    """With one matrix. Each row of an input has a scale of its own."""

    def __init__(self, matrix: Weights) -> None:
        integers, self._steps = map(torch.from_numpy, rounded(matrix))
        self._packed = torch.ops.onednn.qlinear_prepack(integers.contiguous(), None)
        self._zeros = torch.zeros(len(matrix), dtype=torch.long)

    def __call__(self, rows: Tensor) -> Tensor:
        scale = rows.abs().amax(-1, keepdim=True).clamp(min=1e-20) / (_ZERO - 1)
        integers = (rows / scale).add_(_ZERO + 0.5).to(torch.uint8).contiguous()
        factors = integers, 1.0, _ZERO, self._packed, self._steps, self._zeros
        as_floats: tuple[Any, ...] = None, 1.0, 0, torch.float32, "none", [], ""
        return torch.ops.onednn.qlinear_pointwise(*factors, *as_floats).mul_(scale)


class _Map:
    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        weight = linear.weight.numpy()
        centre, spread = centre_and_spread(sample.numpy(), weight)
        self._centre, self._spread = torch.from_numpy(centre), torch.from_numpy(spread)
        self._bias = linear(self._centre)
        self._product, self.backward = _Product(weight * spread), _Product(weight.T)

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product((inputs - self._centre).div_(self._spread)).add_(self._bias)


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, linear: _Map, inputs: Tensor) -> Tensor:
        context.linear = linear
        return linear.forward(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.linear.backward(gradient)


@torch.no_grad()
def in_integers(encoder: Any, sample: Tensor) -> Any:
    """`sample` is a row of subwords."""
    seen: dict[Any, Tensor] = {}

    def note(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        seen.setdefault(linear, inputs[0])

    maps = [module for module in encoder.modules() if isinstance(module, nn.Linear)]
    hooks = [linear.register_forward_pre_hook(note) for linear in maps]
    encoder(input_ids=sample)
    for hook in hooks:
        hook.remove()
    for linear, inputs in seen.items():
        linear.forward = partial(_Through.apply, _Map(linear, inputs))
    return encoder
