"""Training the adapters and the heads, with a running average of their weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from peft.helpers import disable_input_dtype_casting
from torch import Tensor

from coref_lib.encoder.adapters import with_adapters
from coref_lib.encoder.devices import device_named, quickest_float
from coref_lib.encoder.lessons import Syllabus
from coref_lib.encoder.losses import loss_of
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.network import Network
from coref_lib.encoder.pretrained import load_pretrained
from coref_schemas.settings import Settings

_WINDOWS = 240, 440  # subwords; cutting in new places each time makes new examples
_HEADS_PACE = 1.6  # their learning rate over the adapters'
_WARM_UP, _LAST_RATE = 0.04, 0.05
_AVERAGED = 0.1  # the average follows about this share of the steps so far
_MOMENTS = "step", "exp_avg", "exp_avg_sq"


class Trainer:
    def __init__(
        self, folder: Path, syllabus: Syllabus, settings: Settings, start: TrainedHeads
    ) -> None:
        """`start` has no weights, unless training goes on from a model."""
        device, pretrained = device_named(settings.device), load_pretrained(folder)
        self._syllabus, self._settings, tuning = syllabus, settings, settings.fine_tuning
        torch.manual_seed(settings.seed)
        encoder = pretrained.encoder.to(quickest_float(device))
        encoder = with_adapters(encoder, tuning.rank, tuning.layers)
        network = Network(pretrained._replace(encoder=encoder), start.description.schemes)
        network.load_state_dict(
            {n: torch.tensor(w) for n, w in start.weights.items()}, strict=False
        )
        self.network = network.to(device)
        self._weights = {n: w for n, w in self.network.named_parameters() if w.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}
        adapters = [w for name, w in self._weights.items() if name.startswith("encoder.")]
        heads = [w for name, w in self._weights.items() if not name.startswith("encoder.")]
        groups = [{"params": adapters, "pace": 1}, {"params": heads, "pace": _HEADS_PACE}]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def words_in(self, epoch: int) -> int:
        steps = self._syllabus.steps(epoch, self._settings.seed)
        return sum(len(excerpt.document.words) for step in steps for excerpt in step)

    def train(self, epoch: int, advance: Callable[[float], None]) -> float:
        """Returns the loss for each word. Chance depends only on the seed and the epoch."""
        random = np.random.default_rng([self._settings.seed, epoch, 1])
        torch.manual_seed(int(random.integers(1 << 62)))
        self.network.train().encoder.eval()  # the encoder's own dropout is slow on a CPU
        steps, total = self._syllabus.steps(epoch, self._settings.seed), 0.0
        for number, excerpts in enumerate(steps, 1):
            size = min(int(random.integers(*_WINDOWS)), self.network.limit)
            with disable_input_dtype_casting(self.network.encoder):
                loss = loss_of(self.network, excerpts, size)
            if loss.requires_grad:  # partial annotation may have no mention in an excerpt
                loss.backward()
                self._step(epoch - 1 + number / len(steps), (epoch - 1) * len(steps) + number)
            total += loss.item()
            advance(sum(len(excerpt.document.words) for excerpt in excerpts))
        return total / self.words_in(epoch)

    @torch.no_grad()
    def _step(self, epochs_done: float, steps_done: int) -> None:
        done = epochs_done / self._settings.epochs
        rate = min(done / _WARM_UP, 1 - (1 - _LAST_RATE) * done)
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.fine_tuning.learning_rate * group["pace"] * rate
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()
        for name, weight in self._weights.items():
            self._average[name].lerp_(weight, 1 / (1 + _AVERAGED * (steps_done - 1)))

    def trained(self) -> dict[str, np.ndarray]:
        """The averaged weights, as a model's file keeps them."""
        return {name: weight.half().cpu().numpy() for name, weight in self._average.items()}

    @contextmanager
    def averaged(self) -> Iterator[Network]:
        """The network as it would be if training ended now."""
        own = {name: weight.detach().clone() for name, weight in self._weights.items()}
        self.network.load_state_dict(self._average, strict=False)
        try:
            yield self.network.eval()
        finally:
            self.network.load_state_dict(own, strict=False)

    def checkpoint(self) -> bytes:
        tensors: dict[str, Tensor] = {}
        for name, weight in self._weights.items():
            parts = {"weight": weight.detach(), "average": self._average[name]}
            parts |= self._optimiser.state[weight]
            tensors |= {f"{part}/{name}": tensor for part, tensor in parts.items()}
        return safetensors.torch.save(tensors)

    def restore(self, checkpoint: bytes) -> None:
        """A `ValueError` if it is damaged."""
        try:
            tensors = safetensors.torch.load(checkpoint)
        except safetensors.SafetensorError as error:
            raise ValueError(error) from error
        for name, weight in self._weights.items():
            weight.data.copy_(tensors[f"weight/{name}"])
            self._average[name].copy_(tensors[f"average/{name}"])
            if f"step/{name}" in tensors:
                moments = {part: tensors[f"{part}/{name}"].to(weight.device) for part in _MOMENTS}
                self._optimiser.state[weight] = moments
