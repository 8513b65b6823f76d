"""Training in bfloat16, where the hardware multiplies it several times as fast as float32."""

from functools import partial

import torch
from torch import Tensor, nn

_WORTH_IT = 20_000  # weights; a smaller map would spend its gain on converting
_FEWEST_ROWS = 32


def has_bfloat16(device: str) -> bool:
    """Without instructions for it, it is slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def multiply_in_bfloat16(head: nn.Module) -> None:
    """Not by autocast: a CPU compiles a kernel for each size, and a head's sizes seldom repeat."""
    for linear in head.modules():
        if isinstance(linear, nn.Linear) and linear.weight.numel() > _WORTH_IT:
            linear.forward = partial(_padded_product, linear)


def _padded_product(linear: nn.Linear, inputs: Tensor) -> Tensor:
    rows = inputs.flatten(0, -2).bfloat16()
    multiple = max(_FEWEST_ROWS, 2 ** len(rows).bit_length() // 16)
    padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % multiple))
    weights = [weight.bfloat16() for weight in linear.parameters()]
    product = nn.functional.linear(padded, *weights)[: len(rows)]
    return product.float().unflatten(0, inputs.shape[:-1])
