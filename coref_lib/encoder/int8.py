"""The encoder's linear maps in 8-bit integers, for processors that multiply those quickly."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_LARGEST_INPUT, _ZERO = 127, 128  # inputs are unsigned
_LARGEST_WEIGHT = 64  # AVX2 adds two products in 16 bits, which more would overflow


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
        self._evening, self._shift = 1 / spread, -centre / spread
        weight = linear.weight * spread
        units = _units(weight, _LARGEST_WEIGHT)
        packed = torch.ops.onednn.qlinear_prepack((weight / units).round().to(torch.int8), None)
        self._weight = packed, units.flatten(), torch.zeros(len(units), dtype=torch.long)
        self._bias = linear(centre)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = torch.addcmul(self._shift, inputs.flatten(0, -2), self._evening)
        units = _units(rows, _LARGEST_INPUT)
        rounded = torch.addcmul(rows.new_tensor(_ZERO + 0.5), rows, 1 / units, out=rows).byte()
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = torch.addcmul(self._bias, products, units, out=products)
        return outputs.unflatten(0, inputs.shape[:-1])


def _units(rows: Tensor, largest: int) -> Tensor:
    """What 1 is worth in each row."""
    reach = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return reach.clamp_(min=1e-12) / largest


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
