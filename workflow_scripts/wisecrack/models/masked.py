"""What BERT makes of each token of a text when that one alone is hidden."""

from typing import Any

import torch
from torch import Tensor, nn

from wisecrack.models.judges import batch_tokens


def masked_losses(model: Any, tokens: list[int], positions: range, mask: int) -> list[float]:
    """The negative log-probability of the token at each of `positions`.

    A batch is copies of the one text, so nothing is padded and no other text can change the rounding.
    """
    text, copies = torch.tensor(tokens, device=model.device), max(1, batch_tokens(model) // len(tokens))
    losses: list[float] = []
    for start in range(0, len(positions), copies):
        hidden = torch.tensor(positions[start : start + copies], device=model.device)
        logits = _logits_at(model, text.expand(len(hidden), -1).scatter(1, hidden[:, None], mask), hidden)
        losses += nn.functional.cross_entropy(logits.float(), text[hidden], reduction="none").tolist()
    return losses


def _logits_at(model: Any, rows: Tensor, positions: Tensor) -> Tensor:
    """One position of each row. After the last attention, the others have no more effect on it."""

    def drop_the_others(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(states.take_along_dim(positions[:, None, None], dim=1) for states in inputs)

    with model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(drop_the_others):
        logits: Tensor = model(input_ids=rows).logits[:, 0]
    return logits
