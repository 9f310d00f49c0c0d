"""Chooses tokens by each request's own random numbers, so that a reply does not depend on its batch."""

import numpy as np
import torch
from torch import Tensor

from wisecrack.models.interface import LogitBias, Sampling


def uniform_draws(seed: int, replies: int, sampling: Sampling) -> Tensor:
    """A number in (0, 1] for each token of each reply."""
    uniform = np.random.default_rng(seed).random((replies, sampling.max_tokens), dtype=np.float32)
    return torch.from_numpy(1 - uniform)


def logit_offsets(bias: LogitBias, vocabulary: int) -> Tensor:
    offsets = torch.zeros(vocabulary)
    offsets[list(bias)] = offsets.new_tensor(list(bias.values()))
    return offsets


def pick_tokens(logits: Tensor, sampling: Sampling, draws: Tensor) -> Tensor:
    """Choose one token for each row, by where its uniform draw falls in the cumulative distribution."""
    if sampling.temperature == 0:
        return logits.argmax(dim=-1)
    order = None
    if sampling.top_k or sampling.top_p < 1:
        logits, order = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1]))
    probabilities = (logits / sampling.temperature).softmax(dim=-1)
    cumulative = probabilities.cumsum(dim=-1)
    if sampling.top_p < 1:
        cumulative = (probabilities * (cumulative - probabilities < sampling.top_p)).cumsum(dim=-1)
    picked = torch.searchsorted(cumulative, draws[:, None] * cumulative[:, -1:])
    return (picked if order is None else order.gather(1, picked))[:, 0]
