"""The attention product, by the fastest route for the device and the number format."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from wisecrack.models.hardware import is_x86

PICTURE_ATTENTION = "wisecrack_pictures"
SCORES_THAT_FIT_A_CPU_CACHE = 2**20
ROWS_WORTH_UNFUSING = 128


def attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scale: float, dropout_p: float = 0
) -> Tensor:
    """All are batch, heads, rows, width. `mask` is added to the scores, and has one head."""
    batch, heads, rows, _ = query.shape
    if not is_x86(query.device) or query.dtype != torch.bfloat16 or dropout_p or rows < ROWS_WORTH_UNFUSING:
        return scaled_dot_product_attention(query, key, value, mask, dropout_p, scale=scale)
    # The CPU's fused kernel leaves the bfloat16 instructions unused; plain products do not.
    together = max(SCORES_THAT_FIT_A_CPU_CACHE // (batch * rows * key.shape[2]), 1)
    parts = []
    for first in range(0, heads, together):
        some = slice(first, first + together)
        scores = (query[:, some] * scale) @ key[:, some].transpose(2, 3)
        parts.append((scores if mask is None else scores.add_(mask)).softmax(dim=-1) @ value[:, some])
    return parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)


def _attend_to_a_picture(
    _module: nn.Module, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """For the vision tower. Our pictures fill their square, so every patch sees every other."""
    return attention(query.contiguous(), key.contiguous(), value.contiguous(), None, scaling).transpose(
        1, 2
    ).contiguous(), None


AttentionInterface.register(PICTURE_ATTENTION, _attend_to_a_picture)
