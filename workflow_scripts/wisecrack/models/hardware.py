"""The device and number format that are fastest on this machine."""

import logging
import os
from collections.abc import Callable
from functools import cache

import psutil
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wisecrack.errors import WisecrackError
from wisecrack.models.gpus import visible_gpus
from wisecrack.models.interface import Precision

OUT_OF_MEMORY = "the GPU has too little memory for even one picture; free some, or use a smaller model"
TYPICAL_ROWS = 32  # of a decoding step, for which oneDNN lays a weight out

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if device.type == "cpu":
        _warn_of_an_idle_gpu()
    return device


@cache
def _warn_of_an_idle_gpu() -> None:
    if visible_gpus():
        log.warning(
            "this machine has an NVIDIA GPU that torch %s cannot use, so models run on the CPU; "
            "update the driver, or install a build of torch that suits it",
            torch.__version__,
        )


def best_dtype(device: torch.device, precision: Precision = "auto") -> torch.dtype:
    if precision not in ("auto", "int8"):
        return {"bfloat16": torch.bfloat16, "float16": torch.float16, "float32": torch.float32}[precision]
    # Emulated bfloat16 is slower than float32, so ask for the instructions, not for mere support.
    if device.type == "cpu":
        native = has_avx512() and torch.cpu._is_avx512_bf16_supported()
    elif device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if native else torch.float32


def is_x86(device: torch.device) -> bool:
    """With vector instructions. On other CPUs, only float32 and torch's ordinary kernels can be relied on."""
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def has_onednn(device: torch.device) -> bool:
    return is_x86(device) and bool(torch.backends.mkldnn.is_available())


def has_avx512() -> bool:
    """Unlike torch's tests for single instructions, this heeds a cap by ATEN_CPU_CAPABILITY."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        # What torch keeps from earlier batches looks used to the driver.
        kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + kept
    available = int(psutil.virtual_memory().available)
    if allowed_mb := int(os.environ.get("SLURM_MEM_PER_NODE") or 0):
        available = min(available, allowed_mb * 2**20 - psutil.Process().memory_info().rss)
    if device.type == "mps":  # shares the machine's memory, but may take only a part of it
        return min(available, torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory())
    return available


def halved_to_fit[T, R](work: Callable[[list[T]], list[R]], batch: list[T]) -> list[R]:
    """The estimate of a batch's memory can be low, and other programs can take some."""
    try:
        return work(batch)
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise WisecrackError(OUT_OF_MEMORY) from None
    # Past the `except`, the traceback no longer holds the tensors.
    middle = len(batch) // 2
    return halved_to_fit(work, batch[:middle]) + halved_to_fit(work, batch[middle:])


def upload(values: ArrayLike | Tensor, device: torch.device) -> Tensor:
    """A plain copy would wait until the GPU has run dry. Only CUDA reads the source before it returns."""
    return torch.as_tensor(values).to(device, non_blocking=device.type == "cuda")


def avoid_cudnn_attention() -> None:
    """cuDNN builds a plan for each new length, and the length changes with every step."""
    torch.backends.cuda.enable_cudnn_sdp(False)
