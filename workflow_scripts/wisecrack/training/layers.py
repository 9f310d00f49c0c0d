"""Ways to run the decoder's layers that save memory or time, and compute the same."""

import os
import shutil
from functools import partial
from importlib.util import find_spec

import torch
from torch.utils.checkpoint import checkpoint
from transformers import AttentionInterface

from wisecrack.models.backends import Student
from wisecrack.models.network import Network
from wisecrack.models.trees import TREE_ATTENTION, attend

# Compiling has a fixed cost, which only a long run earns back.
TOKENS_WORTH_COMPILING = 2_000_000
OLDEST_GPU_FOR_TRITON = (7, 0)


def recompute_layers(student: Student) -> None:
    """Gradient checkpointing: keep only each layer's input, and run the layer again for its gradient."""
    for layer in student.layers:
        layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)


def is_worth_compiling(student: Student, tokens: float) -> bool:
    # Triton builds its launchers with a C compiler, which many GPU containers lack.
    has_compiler = bool(os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang"))
    on_cuda_trees = isinstance(student, Network) and student.device.type == "cuda"
    if not (on_cuda_trees and tokens >= TOKENS_WORTH_COMPILING and has_compiler and find_spec("triton")):
        return False
    return torch.cuda.get_device_capability(student.device) >= OLDEST_GPU_FOR_TRITON


def compile_layers(student: Student) -> None:
    """Fuse the norms, rotations, gates and casts. All layers and all lengths share the compiled code."""
    # Attention's bookkeeping differs by layer and by pass, and would be compiled anew for each.
    AttentionInterface.register(TREE_ATTENTION, torch.compiler.disable(attend))
    for layer in student.layers:
        layer.compile(dynamic=True)
