"""The objects in a picture, which become keywords of the second sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wisecrack.data.memo import remembered
from wisecrack.data.store import Store
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Picture, Precision
from wisecrack.models.versions import versioned

if TYPE_CHECKING:
    from wisecrack.models.detector import Detector
    from wisecrack.models.yolo import Yolo

LONGEST_SIDE = 1333  # DETR's; YOLO shrinks it further


@dataclass(frozen=True)
class Tag:
    name: str
    count: int
    confidence: float  # of the surest one


class Tagger:
    """A `.pt` file is run as YOLO and a folder by transformers, but only for pictures not in the cache."""

    def __init__(self, checkpoint: Checkpoint, cache: Path, precision: Precision = "auto") -> None:
        self._checkpoint = checkpoint
        self._precision = precision
        self._cache = cache

    def tags(self, pictures: Sequence[Picture]) -> list[list[Tag]]:
        """One tag for each class that is found, surest first. A picture may have none."""
        store = Store(self._cache, "objects")
        identity = [versioned(self._checkpoint.revision, "pictures", "judging"), self._precision]
        found = remembered(store, pictures, lambda picture: [*identity, picture.sha256], self._detect)
        return [merged(objects) for objects in found]

    def _detect(self, pictures: list[Picture]) -> Iterator[list[tuple[str, float]]]:
        # One by one: padding to a neighbour's shape would change what is found.
        found = (self._detector.objects(picture.load(LONGEST_SIDE)) for picture in pictures)
        return self._checkpoint.verified(found)

    @cached_property
    def _detector(self) -> Detector | Yolo:
        if Path(self._checkpoint.path).suffix == ".pt":
            from wisecrack.models.yolo import Yolo

            return Yolo(self._checkpoint, self._cache)
        from wisecrack.models.detector import Detector

        return Detector(self._checkpoint, self._precision)


def merged(objects: Sequence[tuple[str, float]]) -> list[Tag]:
    confidences = defaultdict(list)
    for name, confidence in objects:
        confidences[name].append(confidence)
    tags = [Tag(name, len(values), max(values)) for name, values in confidences.items()]
    return sorted(tags, key=lambda tag: (-tag.confidence, tag.name))
