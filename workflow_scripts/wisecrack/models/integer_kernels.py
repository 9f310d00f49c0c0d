"""Products of rows of eight-bit numbers with a weight's transpose, by the fastest kernel that the CPU has."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from wisecrack.models.hardware import TYPICAL_ROWS, has_avx512, has_onednn


class IntegerKernel(ABC):
    """Holds a weight in the layout that oneDNN reads. Each of its rows counts in its own `units`."""

    most: int  # the largest input that it takes

    def __init__(self, weight: Tensor, units: Tensor) -> None:
        self._units, self._zeros = units, torch.zeros(len(weight), dtype=torch.long)
        # The fast kernels take only unsigned inputs, in which this stands for 0.
        self._zero = self.most + 1
        self._packed = self._pack(weight)

    def times(self, rows: Tensor, dtype: torch.dtype) -> Tensor:
        """Overwrites `rows`."""
        return self._multiply(rows.view(torch.uint8).add_(self._zero), dtype)

    @abstractmethod
    def weight(self) -> Tensor: ...

    @abstractmethod
    def _pack(self, weight: Tensor) -> Tensor: ...

    @abstractmethod
    def _multiply(self, unsigned: Tensor, dtype: torch.dtype) -> Tensor: ...


class WithVnni(IntegerKernel):
    most = 127

    def weight(self) -> Tensor:
        return self._packed.to_dense().T

    def _pack(self, weight: Tensor) -> Tensor:
        packed: Tensor = torch.ops.onednn.qlinear_prepack(weight, [TYPICAL_ROWS, weight.shape[1]])
        return packed

    def _multiply(self, unsigned: Tensor, dtype: torch.dtype) -> Tensor:
        operands = unsigned, 1.0, self._zero, self._packed, self._units, self._zeros, None
        products: Tensor = torch.ops.onednn.qlinear_pointwise(*operands, 1.0, 0, dtype, "none", [], "")
        return products


class WithoutVnni(IntegerKernel):
    """A 1 x 1 convolution along the rows: here, oneDNN's matrix product packs the weight at each call."""

    most = 63  # pairs of products are summed in 16 bits, which eight-bit inputs would overflow
    _POINTWISE = (1, 1), (0, 0), (1, 1), 1  # stride, padding, dilation and groups

    def weight(self) -> Tensor:
        return self._packed.to_dense().flatten(1)

    def _pack(self, weight: Tensor) -> Tensor:
        # Packing needs no units, and would read them one by one.
        operands = weight[:, :, None, None], torch.ones(1), 1.0, self._zero
        shape = 1, weight.shape[1], 1, TYPICAL_ROWS
        packed: Tensor = torch.ops.onednn.qconv_prepack(*operands, *self._POINTWISE, shape)
        return packed

    def _multiply(self, unsigned: Tensor, dtype: torch.dtype) -> Tensor:
        line = unsigned.view(1, 1, *unsigned.shape).permute(0, 3, 1, 2)
        operands = line, 1.0, self._zero, self._packed, self._units, self._zeros, None
        products: Tensor = torch.ops.onednn.qconv_pointwise(
            *operands, *self._POINTWISE, 1.0, 0, torch.float32, "none", [], ""
        )
        return products[0, :, 0].T.detach().to(dtype)  # autograd lets no adapter add to a view


def best_kernel() -> type[IntegerKernel] | None:
    if not has_onednn(torch.device("cpu")):
        return None
    return WithVnni if has_avx512() and torch.cpu._is_vnni_supported() else WithoutVnni
