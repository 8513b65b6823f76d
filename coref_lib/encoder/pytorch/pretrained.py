"""An encoder from its folder, and its low-rank adapters (Hu et al. 2022)."""

import re
from pathlib import Path
from typing import Any

import torch
import transformers

from coref_lib.encoder.model_file import ADAPTER_SCALE
from coref_lib.runtime.errors import InputError


def load_pretrained(folder: Path, depth: int | None = None) -> Any:
    """In float32 on the CPU. Only safetensors and JSON are read, so none of its code runs."""
    transformers.logging.set_verbosity_error()  # it would list the unused language-model head
    transformers.logging.disable_progress_bar()
    try:
        encoder = transformers.AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            attn_implementation="eager",  # a config could otherwise name a kernel to download
        )
    except (ValueError, LookupError) as error:
        cause = f"transformers cannot load this encoder: {str(error).splitlines()[0]}"
        raise InputError(cause, str(folder)) from error
    if depth:
        _cut(encoder, depth, folder)
    return encoder.requires_grad_(False)


def _cut(encoder: Any, depth: int, folder: Path) -> None:
    """The top layers are tuned to the task of pretraining, and are the least missed."""
    count = encoder.config.num_hidden_layers
    if depth > count:
        raise InputError(f"'depth' is {depth}, but this encoder has {count} layers", str(folder))
    for module in list(encoder.modules()):
        if isinstance(module, torch.nn.ModuleList) and len(module) == count:
            del module[depth:]
    encoder.config.num_hidden_layers = depth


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
    config = peft.LoraConfig(r=rank, lora_alpha=ADAPTER_SCALE * rank, target_modules=maps)
    return peft.get_peft_model(encoder, config)
