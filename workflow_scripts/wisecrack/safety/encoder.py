"""What the screen's training and its use share: how an encoder reads texts, and how it is recognised."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from wisecrack.models.batches import batches

KIND = "a BERT-like text encoder"
PREFIX = "query: "  # E5 was trained with it


def tokenised(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    return list(tokenizer([PREFIX + text for text in texts], truncation=True)["input_ids"])


def by_length(tokens: Sequence[Sequence[int]], rows: Sequence[int], most: int) -> Iterator[list[int]]:
    """The rows in batches of at most so many tokens, with little padding."""
    ordered = sorted(rows, key=lambda row: len(tokens[row]))
    return batches(ordered, lambda batch: len(batch) * len(tokens[batch[-1]]) <= most)


def mean_states(model: Any, tokenizer: Any, tokens: Sequence[Sequence[int]]) -> Tensor:
    inputs = tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(model.device)
    mask: Tensor = inputs["attention_mask"].unsqueeze(-1)
    states: Tensor = model(**inputs).last_hidden_state.float()
    return (states * mask).sum(dim=1) / mask.sum(dim=1)


def signature(model: Any) -> Tensor:
    """A few of its weights, so that a copy in a folder still counts as the same encoder."""
    weights = [model.get_input_embeddings().weight, model.encoder.layer[-1].output.LayerNorm.weight]
    return torch.cat([each.detach().flatten()[-16:] for each in weights]).float().cpu()
