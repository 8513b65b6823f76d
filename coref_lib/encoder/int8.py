"""The encoder's linear maps in 8-bit integers, for processors that multiply those quickly."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_LARGEST = 127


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
        weight, self._units = _quantised(linear.weight * spread)
        self._weight, self._units, self._bias = weight.T, self._units.T, linear(centre)

    def forward(self, inputs: Tensor) -> Tensor:
        rows, units = _quantised(torch.addcmul(self._shift, inputs.flatten(0, -2), self._evening))
        products = torch._int_mm(rows, self._weight).float().mul_(units)
        outputs = torch.addcmul(self._bias, products, self._units, out=products)
        return outputs.to(inputs.dtype).unflatten(0, inputs.shape[:-1])


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The rows, which it uses up, as integers; and what 1 is worth in each."""
    reach = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    units = reach.clamp_(min=1e-12) / _LARGEST
    return rows.div_(units).round_().to(torch.int8), units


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
