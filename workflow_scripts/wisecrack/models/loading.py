"""Reads a model that writes from its files, for any in-process back end."""

from pathlib import Path
from typing import Any

import numpy as np
from transformers import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING, AutoConfig

from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.checkpoints import Checkpoint, sees_pictures
from wisecrack.models.eight_bit_loading import cut_short, load_in_eight_bits
from wisecrack.models.hardware import best_device
from wisecrack.models.interface import Precision
from wisecrack.models.picture_chat import PictureChat
from wisecrack.models.pretrained import load_complete, load_preprocessor, load_pretrained
from wisecrack.models.text_chat import TextChat


def read_config(checkpoint: Checkpoint) -> Any:
    checkpoint.verify()
    try:
        config = AutoConfig.from_pretrained(checkpoint.folder(), trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise WisecrackError(f"transformers cannot read {checkpoint.name}: {cause_of(error)}") from None
    if sees_pictures(checkpoint):
        can_write = type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING and not config.is_encoder_decoder
    else:
        can_write = any(name.endswith(("ForCausalLM", "LMHeadModel")) for name in config.architectures or [])
    if not can_write:
        raise WisecrackError(
            f"{checkpoint.name} is a {config.model_type} model, "
            "which cannot chat about pictures or continue a text"
        )
    return config


def load_weights(
    checkpoint: Checkpoint, precision: Precision, cache: Path | None = None, depth: int | None = None
) -> Any:
    """With `depth`, only that many of the decoder's layers. `cache` keeps those in eight bits."""
    if sees_pictures(checkpoint):
        kind = "a vision-language model"
        model, _ = load_pretrained(checkpoint, "AutoModelForImageTextToText", kind, precision)
        return cut_short(model, depth)
    # A GPU is faster in 16 bits.
    if precision == "int8" and best_device().type == "cpu":
        with checkpoint.reading():
            return load_in_eight_bits(checkpoint, read_config(checkpoint), cache, depth)
    return cut_short(load_complete(checkpoint, "AutoModelForCausalLM", "a language model", precision), depth)


def load_model(
    checkpoint: Checkpoint, precision: Precision, cache: Path | None = None, depth: int | None = None
) -> tuple[Any, PictureChat | TextChat]:
    model = load_weights(checkpoint, precision, cache, depth)
    end_tokens = np.atleast_1d(model.generation_config.eos_token_id or []).tolist()
    if sees_pictures(checkpoint):
        with checkpoint.reading():
            return model, PictureChat(checkpoint.folder(), end_tokens)
    tokenizer = load_preprocessor(checkpoint, "AutoTokenizer", clean_up_tokenization_spaces=False)
    return model, TextChat(checkpoint.name, tokenizer, end_tokens)
