"""Loads the small models that judge a text or a picture, and never write one."""

from typing import Any

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hardware import avoid_cudnn_attention
from wisecrack.models.interface import Precision
from wisecrack.models.packed_linear import pack_linear_layers
from wisecrack.models.pretrained import load_complete, load_preprocessor


def load_judge(checkpoint: Checkpoint, auto_class: str, kind: str, precision: Precision) -> Any:
    """The model, for inference only. `kind` says what `auto_class` loads, as in "a text classifier"."""
    avoid_cudnn_attention()
    model = load_complete(checkpoint, auto_class, kind, precision)
    pack_linear_layers(model.requires_grad_(False))
    return model


def load_tokenizer(checkpoint: Checkpoint, config: Any) -> Any:
    """It knows how much the model can read, and takes a "</s>" or "[MASK]" in a text as mere text."""
    tokenizer = load_preprocessor(checkpoint, "AutoTokenizer", split_special_tokens=True)
    if positions := getattr(config, "max_position_embeddings", None):
        # Not every tokenizer's files state a limit, and RoBERTa leaves its first two positions unused.
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions - 2)
    return tokenizer


def batch_tokens(model: Any) -> int:
    """A CPU is at full speed with few tokens, and a larger batch would only hold more padding."""
    return 512 if model.device.type == "cpu" else 16_384
