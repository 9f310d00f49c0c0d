"""Linear layers with eight-bit weights, which halve a language model's memory and double its speed on a CPU.

Inputs are rounded to eight bits too, with a scale for each token. A few of a token's numbers are far larger
than the rest, and would leave the rest no digits. So inputs and weights are first turned by the same
Hadamard rotation, which spreads those numbers out and does not change the product (as in QuaRot, Ashkboos
et al., 2024). That needs no calibration data.
"""

import math
from functools import cache, cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import linear

from wisecrack.models.integer_kernels import IntegerKernel, best_kernel

ROTATED_TOGETHER = 64
# Rounding goes piece by piece, so that its passes stay in the CPU's cache.
NUMBERS_IN_A_PIECE = 2**18


@cache
def _hadamard(size: int, dtype: torch.dtype) -> Tensor:
    with torch.inference_mode(False):
        matrix = torch.ones(1, 1)
        while len(matrix) < size:
            matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
        return (matrix / math.sqrt(size)).to(dtype)


def _rotated(rows: Tensor) -> Tensor:
    """Its own inverse."""
    size = math.gcd(rows.shape[1], ROTATED_TOGETHER)
    return (rows.reshape(-1, size) @ _hadamard(size, rows.dtype)).view(rows.shape)


class Rounded(NamedTuple):
    whole: Tensor
    units: Tensor  # what 1 is worth in each row


def _rounded(rows: Tensor, most: int, dtype: torch.dtype) -> Rounded:
    """The rotated rows as whole numbers from -most to most."""
    whole, units = torch.empty(rows.shape, dtype=torch.int8), torch.empty(len(rows), 1)
    count = max(NUMBERS_IN_A_PIECE // rows.shape[1], 1)
    for start in range(0, len(rows), count):
        piece = _rotated(rows[start : start + count].to(dtype)).float()
        unit = piece.abs().amax(dim=1, keepdim=True).clamp_(min=1e-20).div_(most)
        whole[start : start + count], units[start : start + count] = piece.div_(unit).round_(), unit
    return Rounded(whole, units)


def rounded_weight(weight: Tensor, dtype: torch.dtype) -> Rounded:
    """`dtype` is the inputs'. A whole copy of the weight in it would take as long as rounding."""
    return _rounded(weight, 127, dtype)


class Matrix:
    """Multiplies rows by a weight's transpose, as a linear layer does."""

    def __init__(self, weight: Rounded, dtype: torch.dtype) -> None:
        self._dtype, kernel = dtype, best_kernel()
        self._units = weight.units[:, 0].clone()  # a view would keep all of a mapped file in memory
        self._whole = kernel(weight.whole, self._units) if kernel else weight.whole

    def times(self, rows: Tensor) -> Tensor:
        if isinstance(self._whole, IntegerKernel):
            whole, units = _rounded(rows, self._whole.most, rows.dtype)
            return self._whole.times(whole, rows.dtype).mul_(units.to(rows.dtype))
        count = max(4 * NUMBERS_IN_A_PIECE // rows.shape[1], 1)
        rotated = _rotated(rows)
        parts = [linear(rotated, piece.to(rows.dtype)) for piece in self._whole.split(count)]
        return torch.cat(parts, dim=1).mul_(self._units)

    @cached_property
    def transposed(self) -> "Matrix":
        """For gradients, so only training pays for it."""
        whole = self._whole.weight() if isinstance(self._whole, IntegerKernel) else self._whole
        weight = _rotated((whole * self._units[:, None]).to(self._dtype))
        return Matrix(rounded_weight(weight.T.contiguous(), self._dtype), self._dtype)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, matrix: Matrix) -> Tensor:
        ctx.matrix = matrix
        return matrix.times(rows)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.transposed.times(gradient), None


class EightBitLinear(nn.Linear):
    """Frozen, but gradients pass through it. It is an nn.Linear so that peft can put an adapter on it."""

    def __init__(self, weight: Rounded, dtype: torch.dtype) -> None:
        outputs, inputs = weight.whole.shape
        super().__init__(inputs, outputs, bias=False, device="meta")
        self.weight = nn.Parameter(torch.empty(0, dtype=dtype), requires_grad=False)
        self._matrix = Matrix(weight, dtype)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs: Tensor = (
            _Product.apply(rows, self._matrix) if rows.requires_grad else self._matrix.times(rows)
        )
        if self.bias is not None:
            outputs = outputs + self.bias
        return outputs if inputs.dim() == 2 else outputs.view(*inputs.shape[:-1], -1)
