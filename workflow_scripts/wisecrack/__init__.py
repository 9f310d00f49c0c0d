"""Funny captions that belong to the picture, and measures of whether they do."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wisecrack.captioning.api import caption
    from wisecrack.captioning.drawing import draw_caption
    from wisecrack.data.pictures import load_image
    from wisecrack.errors import PictureError, WisecrackError
    from wisecrack.evaluation.specificity import specificity
    from wisecrack.ranking.crowd.ranker import rank_captions

__all__ = [
    "PictureError",
    "WisecrackError",
    "caption",
    "draw_caption",
    "load_image",
    "rank_captions",
    "specificity",
]

# Imported on first use: every job starts here, and most need none of them.
_HOMES = {
    "PictureError": "wisecrack.errors",
    "WisecrackError": "wisecrack.errors",
    "caption": "wisecrack.captioning.api",
    "draw_caption": "wisecrack.captioning.drawing",
    "load_image": "wisecrack.data.pictures",
    "rank_captions": "wisecrack.ranking.crowd.ranker",
    "specificity": "wisecrack.evaluation.specificity",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
