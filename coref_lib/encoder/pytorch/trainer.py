"""Training the adapters and the heads, with a running average of their weights."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from peft.helpers import disable_input_dtype_casting
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from coref_lib.encoder.dataset import Dataset, Excerpt, Labels
from coref_lib.encoder.model_file import TrainedHeads
from coref_lib.encoder.network import Found, Scored, Spans
from coref_lib.encoder.pytorch.layers import Layers, TorchNetwork
from coref_lib.encoder.pytorch.pretrained import load_pretrained, with_adapters
from coref_lib.encoder.ranking import IMPOSSIBLE
from coref_lib.encoder.subwords import Vocabulary, Window, subwords_of, windows_of
from coref_lib.runtime.errors import InputError
from coref_schemas.settings import Settings

_WINDOWS = 240, 440  # subwords; cutting in new places each time makes new examples
_HEADS_PACE = 1.6  # their learning rate over the adapters'
_WARM_UP, _LAST_RATE = 0.04, 0.05
_AVERAGED = 0.1  # the average follows about this share of the steps so far
_MOMENTS = "step", "exp_avg", "exp_avg_sq"
# Weights, beside 1 for the mentions and the arcs of the main scheme.
_FURTHER, _PARTIAL, _QUICK, _HEADS = 0.6, 2.0, 0.3, 0.2
_NONE = -1


class Trainer:
    def __init__(
        self, folder: Path, dataset: Dataset, settings: Settings, start: TrainedHeads
    ) -> None:
        """`start` has no weights, unless training goes on from a model."""
        device, encoder = _device_named(settings.device), load_pretrained(folder)
        self._dataset, self._settings, tuning = dataset, settings, settings.fine_tuning
        vocabulary = Vocabulary.of(folder)
        torch.manual_seed(settings.seed)
        encoder = with_adapters(encoder.to(_quickest_float(device)), tuning.rank, tuning.layers)
        layers = Layers(encoder, start.description.schemes)
        layers.load_state_dict({n: torch.tensor(w) for n, w in start.weights.items()}, strict=False)
        self._network = TorchNetwork(layers, vocabulary, device)
        self._weights = {n: w for n, w in layers.named_parameters() if w.requires_grad}
        self._average = {name: weight.detach().clone() for name, weight in self._weights.items()}
        adapters = [w for name, w in self._weights.items() if name.startswith("encoder.")]
        heads = [w for name, w in self._weights.items() if not name.startswith("encoder.")]
        groups = [{"params": adapters, "pace": 1}, {"params": heads, "pace": _HEADS_PACE}]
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
        for number, excerpts in enumerate(steps, 1):
            size = min(int(random.integers(*_WINDOWS)), self._network.vocabulary.limit)
            with disable_input_dtype_casting(self._network.layers.encoder):
                loss = loss_of(self._network, excerpts, size)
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


def _device_named(name: str) -> str:
    has_gpu = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not has_gpu:
        raise InputError("PyTorch finds no GPU here; leave out --device cuda")
    return "cuda" if has_gpu else "cpu"


def _quickest_float(device: str) -> torch.dtype:
    """Without instructions for it, bfloat16 is slower than float32."""
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def loss_of(network: TorchNetwork, excerpts: Sequence[Excerpt], window_size: int) -> Tensor:
    tokenizer, _, limit = network.vocabulary
    texts = [subwords_of(excerpt.document, tokenizer) for excerpt in excerpts]
    cut = [list(windows_of(text, window_size, limit)) for text in texts]
    joined = [window for windows in cut for window in windows]
    states = dict(pair for b in network.batches(joined) for pair in network.states(joined, b))
    in_order = (states[number] for number in range(len(states)))
    total = network.layers.mix.new_zeros(())
    for (_, labelled), windows in zip(excerpts, cut, strict=True):
        is_partial = all(labels.is_partial for labels in labelled)
        given = np.concatenate([labels.mentions[:, :2] for labels in labelled])
        found = [network.spans(next(in_order), w, given, not is_partial) for w in windows]
        spans = network.joined([each.spans for each in found])
        blocks = list(network.arcs(spans, is_partial))
        for labels in labelled:
            heads, entities = _gold_of(spans, labels)
            loss = sum(_arc_loss(block, entities, labels) for block in blocks)
            if not labels.is_partial:
                own_heads = heads.split([len(each.spans.starts) for each in found])
                loss += sum(map(_span_loss, found, windows, own_heads, [labels] * len(found)))
            total = total + loss * (_PARTIAL if is_partial else _FURTHER if labels.scheme else 1)
    return total


def _gold_of(spans: Spans, labels: Labels) -> Tensor:
    """The spans' heads, and their entities."""
    gold = {(start, end): rest for start, end, *rest in labels.mentions.tolist()}
    bounds = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
    return spans.starts.new_tensor([gold.get(b, [_NONE] * 2) for b in bounds]).view(-1, 2).T


def _span_loss(found: Found, window: Window, heads: Tensor, labels: Labels) -> Tensor:
    spans, first, is_gold = found.spans, window.words.start, heads != _NONE
    logits = found.logits[..., labels.scheme]
    wanted = torch.zeros_like(logits)
    rows = is_gold.cpu().numpy()
    wanted[spans.starts[rows] - first, spans.ends[rows] - 1 - first] = 1
    allowed = found.allowed
    mentions = binary_cross_entropy_with_logits(logits[allowed], wanted[allowed], reduction="sum")
    return mentions - _HEADS * found.attention[is_gold, heads[is_gold] - first].sum()


def _arc_loss(block: Scored, entities: Tensor, labels: Labels) -> Tensor:
    """The antecedent is latent (§6.3): all the correct ones share the probability."""
    anaphors = block.anaphors[:, None]
    own = entities[anaphors]

    def is_correct(antecedents: Tensor) -> Tensor:
        return (entities[antecedents] == own) & (own != _NONE) & (antecedents < anaphors)

    is_new = ~is_correct(block.candidates).any(1, keepdim=True)

    def surprise(scores: Tensor, antecedents: Tensor) -> Tensor:
        correct = torch.cat([is_correct(antecedents), is_new], 1)
        scores = pad(scores[..., labels.scheme], (0, 1))
        each = scores.logsumexp(1) - scores.masked_fill(~correct, IMPOSSIBLE).logsumexp(1)
        return each[correct.any(1)].sum()  # a shortlist may have lost them all

    careful, quick = (block.scores, block.shortlist), (block.quick, block.candidates)
    return surprise(*careful) + _QUICK * surprise(*quick)
