"""Linear layers that keep their weights in the layout that the CPU's kernels read.

torch rearranges a weight on every call. With the few rows of a decoding step, that takes as long as
the product itself.
"""

from functools import cached_property

import torch
from torch import Tensor, nn

from wisecrack.models.hardware import TYPICAL_ROWS, has_onednn


class PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    @cached_property
    def _packed(self) -> Tensor:
        # On first use, so that a vision tower whose pictures are all cached costs nothing.
        packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)
        self.weight = nn.Parameter(self.weight.new_empty(0), requires_grad=False)
        return packed

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self._packed, self.bias, "none", [], "")
        return outputs


def pack_linear_layers(model: nn.Module) -> None:
    """Speed up inference where the CPU has the kernels. The model cannot be trained afterwards."""
    weight = next(model.parameters())
    if not has_onednn(weight.device):
        return
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    if weight.dtype == torch.float32 or (weight.dtype == torch.bfloat16 and has_bfloat16):
        for name, module in list(model.named_modules()):
            if type(module) is nn.Linear:
                model.set_submodule(name, PackedLinear(module))
