"""Where the trained weights live. The optimiser always gets them in float32, which keeps small steps."""

from collections.abc import Sequence
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import reduce
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from wisecrack.training.learner import Learner

# A gathered weight and its gradient, in the model's format and again in float32.
BYTES_OF_A_GATHERED_WEIGHT = 12


class ReplicatedWeights:
    """Each process holds the whole model, and they average their gradients once for each step."""

    def __init__(self, learner: Learner) -> None:
        self._in_model = _trainable(learner)
        self.trained = {name: _in_float32(weight) for name, weight in self._in_model.items()}
        self.saves_a_part: bool = PartialState().is_main_process
        self.working_bytes = 0

    def average_gradients(self) -> None:
        if PartialState().num_processes > 1:
            gradients = [weight.grad for weight in self.trained.values() if weight.grad is not None]
            vector_to_parameters(reduce(parameters_to_vector(gradients), "mean"), gradients)

    @torch.no_grad()
    def update_model(self) -> None:
        for name, weight in self._in_model.items():
            if weight is not self.trained[name]:
                weight.copy_(self.trained[name])

    def own_rows(self, tensor: Tensor) -> Tensor:
        return tensor.detach()

    def whole(self, tensor: Tensor) -> Tensor:
        return tensor.detach()

    def laid_out_like(self, weight: Tensor, rows: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(rows)).to(weight.device)


class ShardedWeights:
    """FSDP: each process holds some rows of each trained weight, and gathers a layer only to run it.

    accelerate's FSDP plugin is off on a CPU, where the tests run, and it shards the output layer apart from
    the loss that reads it. So torch's `fully_shard`, which that plugin calls, is called here.
    """

    def __init__(self, learner: Learner) -> None:
        from torch.distributed.device_mesh import init_device_mesh
        from torch.distributed.fsdp import MixedPrecisionPolicy, fully_shard  # slow to import

        student = learner.student
        mesh = init_device_mesh(student.device.type, (PartialState().num_processes,))
        # Casting the inputs would copy the trees' layout for each layer.
        formats = MixedPrecisionPolicy(student.dtype, torch.float32, cast_forward_inputs=False)
        frozen = {weight for weight in learner.parameters() if not weight.requires_grad}
        layers = [sum(weight.numel() for weight in layer.parameters()) for layer in student.layers]
        outside_layers = sum(weight.numel() for weight in _trainable(learner).values()) - sum(layers)
        self.working_bytes = BYTES_OF_A_GATHERED_WEIGHT * (outside_layers + max(layers))

        # Unit by unit, so that the whole model never exists in float32.
        for unit in (*student.layers, learner):
            for weight in unit.parameters():
                if weight.requires_grad and weight.dtype != torch.float32:
                    weight.data = weight.data.float()
            fully_shard(unit, mesh=mesh, mp_policy=formats, ignored_params=frozen)
        self.trained = _trainable(learner)
        self.saves_a_part = True

    def average_gradients(self) -> None:
        """FSDP has done so in each backward pass."""

    def update_model(self) -> None:
        """FSDP gathers the new weights in the next forward pass."""

    def own_rows(self, tensor: Any) -> Tensor:
        rows: Tensor = tensor.detach().to_local()
        return rows

    def whole(self, tensor: Any) -> Tensor:
        gathered: Tensor = tensor.detach().full_tensor()
        return gathered

    def laid_out_like(self, weight: Any, rows: Sequence[Tensor]) -> Tensor:
        from torch.distributed.tensor import distribute_tensor

        whole = torch.cat(list(rows)).to(weight.device)
        # Without the clone, a shard could be a view that keeps the whole alive.
        return distribute_tensor(whole, weight.device_mesh, weight.placements, src_data_rank=None).clone()


def _trainable(learner: Learner) -> dict[str, Tensor]:
    return {name: weight for name, weight in learner.model.named_parameters() if weight.requires_grad}


def _in_float32(weight: Tensor) -> Tensor:
    """The weight itself, or a twin that collects its gradients."""
    if weight.dtype == torch.float32:
        return weight
    twin = nn.Parameter(weight.detach().float())

    def hand_over(weight: Any) -> None:
        twin.grad = weight.grad.float() if twin.grad is None else twin.grad.add_(weight.grad)
        weight.grad = None

    weight.register_post_accumulate_grad_hook(hand_over)
    return twin
