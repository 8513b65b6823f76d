"""Low-rank adapters (Hu et al. 2022): added for training, and merged for prediction."""

import re
from typing import Any

import torch
from torch import Tensor

_SCALE = 2
_DOWN = re.compile(r"encoder\.base_model\.model\.(.+)\.lora_A\.default\.weight")  # as peft names it


def with_adapters(encoder: Any, rank: int, layers: int) -> Any:
    """On every linear map of its top layers."""
    import peft

    lowest = encoder.config.num_hidden_layers - layers
    maps = [
        name
        for name, module in encoder.named_modules()
        if isinstance(module, torch.nn.Linear)
        and (layer := re.search(r"\.(\d+)\.", name))
        and int(layer[1]) >= lowest
    ]
    config = peft.LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=maps)
    return peft.get_peft_model(encoder, config)


def merge_adapters(encoder: Any, weights: dict[str, Tensor]) -> None:
    """Takes them out of `weights`. Importing peft for this would add seconds to every job."""
    for found in filter(None, list(map(_DOWN.fullmatch, weights))):
        down, up = weights.pop(found[0]), weights.pop(found[0].replace("lora_A", "lora_B"))
        encoder.get_submodule(found[1]).weight.addmm_(up, down, alpha=_SCALE)
