"""Training the encoder or its adapters, and the heads, with a running average of their weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from peft.helpers import disable_input_dtype_casting
from torch import Tensor

from coref_lib.encoder.dataset import Dataset
from coref_lib.encoder.model_file import TrainedNetwork
from coref_lib.encoder.packing import packed
from coref_lib.encoder.pytorch.bfloat16 import has_bfloat16, multiply_in_bfloat16
from coref_lib.encoder.pytorch.integers import in_integers
from coref_lib.encoder.pytorch.layers import Layers, TorchNetwork
from coref_lib.encoder.pytorch.losses import Encoded, encoded, loss_of
from coref_lib.encoder.pytorch.pretrained import load_pretrained, with_adapters
from coref_lib.encoder.quantisation import sample_for
from coref_lib.encoder.subwords import Vocabulary
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings

_WINDOWS = np.array(
    [0.6, 1.1]
)  # of the usual size; cutting in new places each time makes new examples
_OVER_ADAPTERS, _OVER_WHOLE = 1.6, 4  # the heads' learning rate over the encoder's
_WARM_UP, _LAST_RATE = 0.04, 0.05
_AVERAGED = 0.25  # the average follows about this share of the steps so far
_STORED = 400  # steps whose states are kept for rehearsal; about 1.3 GB
_MOMENTS = "step", "exp_avg", "exp_avg_sq"


class Trainer:
    def __init__(
        self, folder: Path, dataset: Dataset, settings: Settings, start: TrainedNetwork
    ) -> None:
        """`start` has no weights, unless training goes on from a model."""
        device, about = _device_named(settings.device), start.description
        self._folder, self._dataset, self._settings, self._start = folder, dataset, settings, start
        encoder = load_pretrained(folder, about.depth)
        vocabulary = Vocabulary.for_model(folder, about)
        torch.manual_seed(settings.seed)
        if about.whole:
            # The subwords' vectors are half of the weights, and a step would change few of them.
            encoder.requires_grad_().get_input_embeddings().requires_grad_(False)
        else:
            encoder = with_adapters(_frozen(encoder, device, vocabulary), about.rank, about.layers)
        layers = Layers(encoder, about.schemes, about.whole)
        layers.in_bfloat16 = has_bfloat16(device)
        if layers.in_bfloat16:
            multiply_in_bfloat16(layers.spans)
            multiply_in_bfloat16(layers.arcs)
        for module in layers.modules():
            if dataset.has_plenty and isinstance(module, torch.nn.Dropout):
                module.p = 0
        layers.types.requires_grad_(about.has_types)
        layers.tags.requires_grad_(about.has_tags)
        layers.load_state_dict({n: torch.tensor(w) for n, w in start.weights.items()}, strict=False)
        self._network = TorchNetwork(layers, vocabulary, device)
        self._weights = {n: w for n, w in layers.named_parameters() if w.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}
        tuned = [w for name, w in self._weights.items() if name.startswith("encoder.")]
        heads = [w for name, w in self._weights.items() if not name.startswith("encoder.")]
        pace = _OVER_WHOLE if about.whole else _OVER_ADAPTERS
        groups = [{"params": tuned, "pace": 1}, {"params": heads, "pace": pace}]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def words_in(self, epoch: int) -> int:
        steps = self._dataset.steps(epoch, self._settings.seed)
        return sum(len(excerpt.document.words) for step in steps for excerpt in step)

    def train(self, epoch: int, advance: Callable[[float], None]) -> float:
        """Returns the loss for each word. Chance depends only on the seed and the epoch."""
        random = np.random.default_rng([self._settings.seed, epoch, 1])
        torch.manual_seed(int(random.integers(1 << 62)))
        self._network.layers.train().encoder.eval()  # the encoder's own dropout is slow on a CPU
        steps, total = self._dataset.steps(epoch, self._settings.seed), 0.0
        stored: list[list[Encoded]] = []
        is_early = epoch - 1 < self._settings.epochs / 2  # later, the heads may overfit
        sizes = (_WINDOWS * self._start.description.window).round()
        for number, excerpts in enumerate(steps, 1):
            size = min(int(random.integers(*sizes)), self._network.vocabulary.limit)
            with disable_input_dtype_casting(self._network.layers.encoder):
                step = encoded(self._network, excerpts, size)
            done, count = epoch - 1 + number / len(steps), (epoch - 1) * len(steps) + number
            total += self._learn(step, done, count)
            if self._settings.fine_tuning.rehearsals and is_early:
                stored.append([each.stored() for each in step])
            if len(stored) == _STORED or number == len(steps):
                self._rehearse(stored, (done - len(stored) / len(steps), done), count, random)
                stored = []
            advance(sum(len(excerpt.document.words) for excerpt in excerpts))
        return total / max(self.words_in(epoch), 1)  # a few labelled texts may not fill each epoch

    def _rehearse(
        self,
        stored: list[list[Encoded]],
        stretch: tuple[float, float],
        steps_done: int,
        random: np.random.Generator,
    ) -> None:
        """The heads start from nothing and need more passes, which cost little without the encoder.

        The learning rate falls again as it did over that stretch of epochs.
        """
        passes = range(self._settings.fine_tuning.rehearsals)
        order = [number for _ in passes for number in random.permutation(len(stored))]
        for number, done in zip(order, np.linspace(*stretch, len(order)).tolist(), strict=True):
            self._learn(stored[number], done, steps_done)

    def _learn(self, step: list[Encoded], epochs_done: float, steps_done: int) -> float:
        loss = loss_of(self._network, step)
        if loss.requires_grad:  # partial annotation may have no mention in an excerpt
            loss.backward()
            self._step(epochs_done, steps_done)
        return loss.item()

    @torch.no_grad()
    def _step(self, epochs_done: float, steps_done: int) -> None:
        done = epochs_done / self._settings.epochs
        rate = min(max(done, 0) / _WARM_UP, 1 - (1 - _LAST_RATE) * done)
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.fine_tuning.learning_rate * group["pace"] * rate
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimiser.step()
        for name, weight in self._weights.items():
            if weight.grad is not None:
                self._average[name].lerp_(weight, 1 / (1 + _AVERAGED * (steps_done - 1)))
        self._optimiser.zero_grad()

    def trained(self) -> TrainedNetwork:
        """With the averaged weights, as a model's file keeps them."""
        weights = {name: weight.cpu().numpy() for name, weight in self._average.items()}
        encoder = b""
        if self._start.description.whole:
            own = {
                name: weights.pop(f"encoder.{name}", weight.detach().cpu().numpy())
                for name, weight in self._network.layers.encoder.named_parameters()
            }
            encoder = packed(own, self._folder)
        halved = {name: weight.astype(np.float16) for name, weight in weights.items()}
        return self._start._replace(weights=halved, encoder=encoder)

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
            if name.startswith("types.") and f"weight/{name}" not in tensors:  # in version 1
                continue
            weight.data.copy_(tensors[f"weight/{name}"])
            self._average[name].copy_(tensors[f"average/{name}"])
            if f"step/{name}" in tensors:
                moments = {part: tensors[f"{part}/{name}"].to(weight.device) for part in _MOMENTS}
                self._optimiser.state[weight] = moments


def _device_named(name: str) -> str:
    has_gpu = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not has_gpu:
        raise InputError("PyTorch finds no GPU here; leave out --device cuda")
    return "cuda" if has_gpu else "cpu"


def _frozen(encoder: Any, device: str, vocabulary: Vocabulary) -> Any:
    """Weights that do not change can be rounded once, to whatever multiplies quickest."""
    if has_bfloat16(device):
        return encoder.to(torch.bfloat16)
    if device == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return in_integers(encoder, torch.tensor(sample_for(vocabulary)[0]))
    return encoder
