"""The device and number format that are fastest on this machine."""

import psutil
import torch

from wisecrack.models.interface import Precision


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def best_dtype(device: torch.device, precision: Precision = "auto") -> torch.dtype:
    if precision != "auto":
        return {"bfloat16": torch.bfloat16, "float16": torch.float16, "float32": torch.float32}[precision]
    # Emulated bfloat16 is slower than float32, so ask for the instructions, not for mere support.
    if device.type == "cpu":
        native = torch.cpu._is_avx512_bf16_supported()
    elif device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)
    return torch.bfloat16 if native else torch.float32


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return int(psutil.virtual_memory().available)
