"""Cross-entropy, the position-conditioned loss and negative sampling. All three are

    L = -ln p(gold) - sum over tokens k of a(k) ln(1 - p(k))

with other weights a(k). The loss and its gradient are taken together, a few rows of logits at a time,
so the logits of a whole batch never exist.
"""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import logsigmoid

from wisecrack.errors import WisecrackError
from wisecrack.training.recipe import Recipe

# Each chunk reads the whole head, so it needs enough rows to keep the device's multipliers busy.
ROWS_ON_A_CPU = 256
ROWS_ON_A_GPU = 1024
# A CPU differentiates a chunk piece by piece, so that the many passes over a piece stay in its cache.
LOGITS_IN_A_CPU_CACHE = 2**20


def chunk_rows(device: torch.device) -> int:
    return ROWS_ON_A_GPU if device.type == "cuda" else ROWS_ON_A_CPU


class Objective:
    """The loss that a recipe asks for, for output layers of the size, format and device of `head`."""

    def __init__(self, head: Tensor, recipe: Recipe, penalty: Mapping[int, float]) -> None:
        penalty = penalty if recipe.negative_sampling else {}
        if strays := [token for token in penalty if not 0 <= token < len(head)]:
            raise WisecrackError(f"the penalty token {strays[0]} is not among the model's {len(head)} tokens")
        self._recipe = recipe
        self._precise = torch.promote_types(head.dtype, torch.float32)
        in_cache = math.ceil(LOGITS_IN_A_CPU_CACHE / len(head))
        self._piece_rows = in_cache if head.is_cpu else chunk_rows(head.device)
        self._tokens = torch.arange(len(head), device=head.device)
        self._penalty = head.new_zeros(len(head), dtype=self._precise)
        penalised = self._tokens.new_tensor(list(penalty))
        self._penalty[penalised] = recipe.negative_sampling * self._penalty.new_tensor(list(penalty.values()))
        # The tokens whose a(k) may be above zero.
        self._columns = slice(None) if recipe.position_width else penalised

    def __call__(
        self, states: Tensor, head: Tensor, gold: Tensor, positions: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The loss and its cross-entropy part, summed over the rows. An answer starts at position 1."""
        for_states = torch.is_grad_enabled() and states.requires_grad
        for_head = torch.is_grad_enabled() and head.requires_grad
        gold, positions = gold[:, None], positions[:, None]
        with torch.no_grad():
            sums = states.new_zeros(2, dtype=self._precise)
            states_gradient = torch.empty_like(states) if for_states else None
            head_gradient = torch.zeros_like(head, dtype=self._precise) if for_head else None
            for rows in _even_slices(len(states), chunk_rows(states.device)):
                logits = states[rows] @ head.T
                for piece in _even_slices(len(logits), self._piece_rows):
                    sums += self._differentiate(logits[piece], gold[rows][piece], positions[rows][piece])
                if states_gradient is not None:
                    torch.mm(logits, head, out=states_gradient[rows])
                if head_gradient is not None:
                    head_gradient += logits.T @ states[rows]
        loss, cross_entropy = sums
        return _KnownGradients.apply(loss, states, head, states_gradient, head_gradient), cross_entropy

    def _weights(self, tokens: Tensor, gold: Tensor, positions: Tensor) -> Tensor:
        """a(k), for each row and each of the tokens."""
        weights = self._penalty[tokens]
        if self._recipe.spare_gold:
            weights = weights * (tokens != gold)
        if width := self._recipe.position_width:
            weights = weights + torch.tanh(positions.to(self._precise) / (2 * width)) * (tokens != gold)
        return weights

    def _differentiate(self, logits: Tensor, gold: Tensor, positions: Tensor) -> Tensor:
        """Return the summed loss and cross-entropy, and overwrite the logits with their gradient.

        Only the top token can have p above 1/2, where 1 - p loses its digits. So it is set apart, and
        its 1 - p is the share of the rest.
        """
        gold_logit = logits.gather(1, gold).to(self._precise)
        top_logit, top = logits.max(dim=1, keepdim=True)
        runner_up = logits.scatter_(1, top, -torch.inf).amax(dim=1, keepdim=True).to(self._precise)
        rest = (logits - runner_up).exp_()
        rest_sum = rest.sum(dim=1, keepdim=True)
        lead = top_logit - runner_up - rest_sum.log()
        top_share, rest_share = lead.sigmoid(), (-lead).sigmoid()

        top_weight = self._weights(top, gold, positions)
        weights = self._weights(self._tokens[self._columns], gold, positions)
        shares = rest[:, self._columns] * (rest_share / rest_sum)
        cross_entropy = (top_logit - gold_logit - logsigmoid(lead)).sum()
        unlikelihood = -(top_weight * logsigmoid(-lead)).sum() - shares.neg().log1p_().mul_(weights).sum()

        # The term of token k adds a(k) p(k) / (1 - p(k)) to its own logit's gradient, and takes as
        # much from all the logits, in proportion to their p.
        pushes = shares.div_(1 - shares).mul_(weights)
        pull = 1 - pushes.sum(dim=1, keepdim=True)
        torch.mul(rest, (rest_share * pull - top_weight * top_share) / rest_sum, out=logits)
        logits[:, self._columns] += pushes
        logits.scatter_add_(1, gold, logits.new_full(gold.shape, -1))
        top_gradient = top_share * (pull + top_weight) - (top == gold).to(self._precise)
        logits.scatter_(1, top, top_gradient.to(logits.dtype))
        return torch.stack([cross_entropy + unlikelihood, cross_entropy])


def _even_slices(length: int, most: int) -> list[slice]:
    size = math.ceil(length / math.ceil(length / most))
    return [slice(start, start + size) for start in range(0, length, size)]


class _KnownGradients(torch.autograd.Function):
    """Joins a loss to the graph of the states and the head, given its gradients for them."""

    @staticmethod
    def forward(ctx: Any, loss: Tensor, _states: Tensor, _head: Tensor, *gradients: Tensor | None) -> Tensor:
        ctx.save_for_backward(*gradients)
        return loss.clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        scaled = (None if gradient is None else gradient * scale for gradient in ctx.saved_tensors)
        return None, *scaled, None, None
