"""What a model's config.json says of it, read without torch."""

import json
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint

# The weights cannot tell: BART for MNLI has a head of the same name and shape.
CBART_KEY = "encoder_loss_type"


def read_config(checkpoint: Checkpoint) -> dict[str, Any]:
    try:
        return dict(json.loads((checkpoint.folder() / "config.json").read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise WisecrackError(f"cannot read the config.json of {checkpoint.name}: {error}") from None
