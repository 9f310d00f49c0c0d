"""Finds objects with YOLO, through ultralytics: an optional extra, kept offline and away from the rest."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError, cause_of
from wisecrack.models.checkpoints import Checkpoint

CONFIDENCE, OVERLAP, SIDE = 0.25, 0.45, 640  # YOLOv5's defaults
# ultralytics reads these once, as it is imported.
ENVIRONMENT = {
    "YOLO_OFFLINE": "1",  # no analytics, and no look-up to see whether it is online
    "YOLO_AUTOINSTALL": "false",
    "ULTRALYTICS_SAFE_LOAD": "1",  # a weights file cannot run code
    "YOLO_VERBOSE": "false",
}


class Yolo:
    def __init__(self, checkpoint: Checkpoint, cache: Path) -> None:
        with (
            checkpoint.reading(),
            contained_ultralytics(cache) as ultralytics,
            tempfile.TemporaryDirectory() as folder,
        ):
            # Under its own name, yolov5s.pt would be taken to mean yolov5su.pt, and that one downloaded.
            weights = shutil.copyfile(checkpoint.file(), Path(folder, "weights.pt"))
            try:
                self._model = ultralytics.YOLO(weights)
            except (AttributeError, ModuleNotFoundError, TypeError) as error:
                cause = cause_of(error).replace(str(weights), "it").removeprefix("ERROR ❌️ ")
                raise WisecrackError(
                    f"{checkpoint.name} is not an ultralytics model such as yolov5su.pt: {cause}"
                ) from None
            if self._model.task != "detect":
                raise WisecrackError(
                    f"{checkpoint.name} is not an object detector: its task is {self._model.task}"
                )
            # The first prediction ends the set-up, which sets torch's number of threads.
            self.objects(Image.new("RGB", (SIDE, 1)))

    def objects(self, picture: Image.Image) -> list[tuple[str, float]]:
        """The class and confidence of each."""
        (result,) = self._model.predict(picture, conf=CONFIDENCE, iou=OVERLAP, imgsz=SIDE, verbose=False)
        found = zip(result.boxes.cls.tolist(), result.boxes.conf.tolist(), strict=True)
        return [(result.names[int(label)], confidence) for label, confidence in found]


@contextmanager
def contained_ultralytics(cache: Path) -> Iterator[Any]:
    """The package, with its settings file in the cache. What it does to PIL and torch is undone on exit."""
    os.environ.update(ENVIRONMENT, YOLO_CONFIG_DIR=str(Store(cache, "yolo").folder.resolve()))
    originals, threads = (Image.open, torch.save), torch.get_num_threads()
    try:
        yield _imported()
    finally:
        Image.open, torch.save = originals
        torch.set_num_threads(threads)


def _imported() -> Any:
    try:
        import ultralytics
    except ImportError as error:
        raise WisecrackError(
            f"YOLO needs ultralytics (AGPL-3.0), which comes with wisecrack's extra [yolo]: {cause_of(error)}"
        ) from None
    if ultralytics.utils.ONLINE or ultralytics.utils.AUTOINSTALL or not ultralytics.utils.SAFE_LOAD:
        raise WisecrackError("ultralytics was imported before wisecrack could make it offline and safe")
    return ultralytics
