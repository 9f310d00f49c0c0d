"""COCO Captions, the corpus that says how ordinary a word or phrase is."""

from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from wisecrack.errors import WisecrackError


class _Annotation(BaseModel):
    image_id: int | str
    caption: str


class _CaptionsFile(BaseModel):
    annotations: list[_Annotation] = Field(min_length=1)


def read_coco_documents(path: Path) -> list[list[str]]:
    """One list of captions for each image, from a file laid out like `captions_val2017.json`."""
    try:
        annotations = _CaptionsFile.model_validate_json(path.read_bytes()).annotations
    except OSError as error:
        raise WisecrackError(f"Cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "top level"
        raise WisecrackError(f"{path} is not a COCO captions file ({place}: {fault['msg']})") from error

    documents = defaultdict(list)
    for annotation in annotations:
        documents[annotation.image_id].append(annotation.caption)
    return list(documents.values())
