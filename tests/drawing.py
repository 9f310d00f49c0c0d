import numpy as np
from PIL import Image


def draw_blocks(path, seed):
    """Save a picture of coloured blocks that no other seed gives."""
    blocks = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blocks).resize((64, 48), Image.Resampling.NEAREST).save(path)
    return path
