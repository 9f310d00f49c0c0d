"""Reads a language model into eight bits one weight at a time, so that it is never whole in 16."""

from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import init_empty_weights
from safetensors import safe_open
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, GenerationConfig

from wisecrack.errors import WisecrackError
from wisecrack.kept import kept
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.eight_bit import EightBitLinear
from wisecrack.models.eight_bit_store import EightBitStore
from wisecrack.models.hardware import best_dtype


def load_in_eight_bits(checkpoint: Checkpoint, config: Any, cache: Path | None, depth: int | None) -> Any:
    folder, dtype = checkpoint.folder(), best_dtype(torch.device("cpu"))
    with init_empty_weights(include_buffers=False):
        model = AutoModelForCausalLM.from_config(config, dtype=dtype)
    cut_short(model, depth)
    if (folder / "generation_config.json").is_file():
        model.generation_config = GenerationConfig.from_pretrained(folder)
    head, wanted = model.get_output_embeddings(), dict(model.named_parameters())
    store = EightBitStore(checkpoint, dtype, cache)

    def in_eight_bits(name: str, weight: Tensor) -> EightBitLinear:
        # A writer and its chooser then hold the same layers, which neither changes.
        return kept([checkpoint, name], lambda: EightBitLinear(store.rounded(name, weight), dtype))

    for name, weight in _weights(folder, wanted):
        place, _, kind = name.rpartition(".")
        module = model.get_submodule(place)
        if type(module) is nn.Linear and kind == "weight" and module is not head:
            smaller = in_eight_bits(name, weight)
            smaller.bias = module.bias
            model.set_submodule(place, smaller)
        elif type(module) is nn.Embedding:
            # It stays mapped from its file, so only the rows that are looked up take memory.
            module.weight = nn.Parameter(weight)
            module.register_forward_hook(lambda _module, _ids, rows: rows.to(dtype))
        else:
            setattr(module, kind, kept([checkpoint, name], partial(_parameter, weight, dtype)))
    if config.tie_word_embeddings:
        head.weight = model.get_input_embeddings().weight
    if missing := [name for name, weight in model.named_parameters() if weight.is_meta]:
        raise WisecrackError(
            f"{checkpoint.name} cannot be read in eight bits: no safetensors file has its {missing[0]}"
        )
    # Training reads the output layer's own weight, which a tied model has as its embeddings anyway.
    smaller = in_eight_bits("head", head.weight.detach())
    smaller.weight, smaller.bias = head.weight, head.bias
    model.set_output_embeddings(smaller)
    return model.eval()


def _parameter(weight: Tensor, dtype: torch.dtype) -> nn.Parameter:
    return nn.Parameter(weight.to(dtype, copy=True))


def cut_short(model: Any, depth: int | None) -> Any:
    if depth:
        del model.get_decoder().layers[depth:]
    return model


def _weights(folder: Path, wanted: Container[str]) -> Iterator[tuple[str, Tensor]]:
    for path in sorted(folder.glob("*.safetensors")):
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name in wanted]  # noqa: SIM118 (not a dict)
        for name in names:
            # Opened anew for each, since what was read of an open file counts as this process's memory.
            with safe_open(path, "pt") as file:
                yield name, file.get_tensor(name)
