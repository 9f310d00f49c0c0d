"""Reads a vision-language model from its files, for any in-process back end."""

from typing import Any

import numpy as np
import torch
from transformers import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING, AutoConfig, AutoModelForImageTextToText
from transformers.utils.logging import disable_progress_bar

from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.chat import Chat
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import best_device, best_dtype
from wisecrack.models.interface import Precision


def read_config(checkpoint: Checkpoint) -> Any:
    try:
        config = AutoConfig.from_pretrained(checkpoint.folder(), trust_remote_code=False)
    except ValueError as error:
        raise WisecrackError(f"transformers cannot read {checkpoint.name}: {cause_of(error)}") from None
    if type(config) not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING or config.is_encoder_decoder:
        raise WisecrackError(
            f"{checkpoint.name} is a {config.model_type} model, which cannot chat about pictures"
        )
    return config


def load_weights(checkpoint: Checkpoint, precision: Precision) -> Any:
    """Straight from the files to the device, so that a GPU's model is never whole in the host's memory."""
    disable_progress_bar()
    device = best_device()
    if device.type != "cpu" and torch.accelerator.device_count() > 1:
        # transformers loads in threads, and to a new thread "cuda" means the first card.
        device = torch.device(device.type, torch.accelerator.current_device_index())
    return AutoModelForImageTextToText.from_pretrained(
        checkpoint.folder(), dtype=best_dtype(device, precision), device_map=device
    )


def load_model(checkpoint: Checkpoint, precision: Precision) -> tuple[Any, Chat]:
    model = load_weights(checkpoint, precision)
    end_tokens = np.atleast_1d(model.generation_config.eos_token_id or []).tolist()
    return model, Chat(checkpoint.folder(), end_tokens)
