"""Reads a vision-language model from its files, for either in-process back end."""

from typing import Any

import numpy as np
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


def load_model(checkpoint: Checkpoint, precision: Precision) -> tuple[Any, Chat]:
    disable_progress_bar()
    folder, device = checkpoint.folder(), best_device()
    model = AutoModelForImageTextToText.from_pretrained(
        folder, dtype=best_dtype(device, precision), device_map=device
    )
    return model, Chat(folder, np.atleast_1d(model.generation_config.eos_token_id or []).tolist())
