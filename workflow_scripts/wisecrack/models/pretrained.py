"""The one place where a model's files are read with transformers."""

from typing import Any

import torch
import transformers
from transformers.utils.logging import disable_progress_bar

from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import best_device, best_dtype, free_bytes
from wisecrack.models.interface import Precision
from wisecrack.models.old_weights import from_pretrained

SHARE_FOR_WEIGHTS = 0.7  # of a GPU's free memory


def load_pretrained(
    checkpoint: Checkpoint, auto_class: str, kind: str, precision: Precision
) -> tuple[Any, set[str]]:
    """The model, and the weights that its files lack. `kind` says what `auto_class` loads: "a classifier".

    It goes straight from the files to the device, so that a GPU's model is never whole in the host's memory.
    """
    disable_progress_bar()
    device = best_device()
    if device.type != "cpu" and torch.accelerator.device_count() > 1:
        # transformers loads in threads, and to a new thread "cuda" means the first GPU.
        device = torch.device(device.type, torch.accelerator.current_device_index())
    with checkpoint.reading():
        try:
            model, report = from_pretrained(
                getattr(transformers, auto_class),
                checkpoint.folder(),
                dtype=_dtype_that_fits(checkpoint, device, precision),
                device_map=device,
                trust_remote_code=False,
                output_loading_info=True,
            )
        except ValueError as error:
            if type(error) is not ValueError:  # such as a file of JSON that ends too soon
                raise
            raise WisecrackError(f"{checkpoint.name} is not {kind}: {cause_of(error)}") from None
    return model, set(report["missing_keys"])


def _dtype_that_fits(checkpoint: Checkpoint, device: torch.device, precision: Precision) -> torch.dtype:
    """On a GPU without bfloat16, float16 can overflow, so it is only for weights that would not fit."""
    dtype = best_dtype(device, precision)
    if device.type != "cuda" or dtype != torch.float32 or precision == "float32":
        return dtype
    stored = sum(file.stat().st_size for file in checkpoint.folder().glob("*.safetensors"))
    return torch.float16 if 2 * stored > SHARE_FOR_WEIGHTS * free_bytes(device) else dtype


def load_complete(checkpoint: Checkpoint, auto_class: str, kind: str, precision: Precision) -> Any:
    model, missing = load_pretrained(checkpoint, auto_class, kind, precision)
    # transformers fills these with random numbers, and the results would look no different.
    if missing:
        raise WisecrackError(f"{checkpoint.name} is not {kind}: it has no weights for {min(missing)}")
    return model


def load_preprocessor(checkpoint: Checkpoint, auto_class: str, **options: Any) -> Any:
    """A tokenizer, or a processor of pictures."""
    with checkpoint.reading():
        loader = getattr(transformers, auto_class)
        return loader.from_pretrained(checkpoint.folder(), trust_remote_code=False, **options)
