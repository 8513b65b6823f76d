"""An encoder from its folder, and its low-rank adapters (Hu et al. 2022)."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor

from coref_lib.runtime.errors import InputError

_LONGEST_INPUT = 512
_SCALE = 2
_DOWN = re.compile(r"encoder\.base_model\.model\.(.+)\.lora_A\.default\.weight")  # as peft names it


class Pretrained(NamedTuple):
    encoder: Any
    tokenizer: Tokenizer
    marks: tuple[int, int, int]  # the subwords that open, close and pad a window
    limit: int  # how many more fit in one


def load_pretrained(folder: Path) -> Pretrained:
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
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "<s>" in a text is text
    around, config = tokenizer.encode("").ids, encoder.config
    if len(around) != 2 or getattr(config, "is_encoder_decoder", False):
        raise InputError("this is not an encoder of BERT's kind", str(folder))
    marks = around[0], around[1], config.pad_token_id or 0
    # RoBERTa's first two positions are never used.
    positions = config.max_position_embeddings
    longest = _LONGEST_INPUT if positions >= _LONGEST_INPUT else positions - 2
    return Pretrained(encoder.requires_grad_(False), tokenizer, marks, longest - len(around))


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
