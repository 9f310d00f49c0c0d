"""Finds objects with DETR, or with any other detector of transformers."""

from PIL import Image

from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Precision
from wisecrack.models.judges import load_judge
from wisecrack.models.pretrained import load_preprocessor

# These two share one probability among the classes and "no object", and are sure of whatever is there.
CONFIDENCES = {"detr": 0.9, "yolos": 0.9}
OTHERS_CONFIDENCE = 0.5
UNUSED_CLASS = "N/A"


class Detector:
    def __init__(self, checkpoint: Checkpoint, precision: Precision) -> None:
        self._model = load_judge(checkpoint, "AutoModelForObjectDetection", "an object detector", precision)
        self._confidence = CONFIDENCES.get(self._model.config.model_type, OTHERS_CONFIDENCE)
        # At the model's own size: on smaller pictures DETR loses objects and finds others.
        self._processor = load_preprocessor(checkpoint, "AutoImageProcessor")

    def objects(self, picture: Image.Image) -> list[tuple[str, float]]:
        """The class and confidence of each."""
        model = self._model
        inputs = self._processor(images=picture, return_tensors="pt")
        outputs = model(**inputs.to(device=model.device, dtype=model.dtype))
        # In 16 bits the surest objects would all tie.
        outputs.logits = outputs.logits.float()
        (result,) = self._processor.post_process_object_detection(outputs, threshold=self._confidence)
        names = [model.config.id2label[label] for label in result["labels"].tolist()]
        found = zip(names, result["scores"].tolist(), strict=True)
        return [(name, confidence) for name, confidence in found if name != UNUSED_CLASS]
