import json

import pytest

from wisecrack.data.coco import read_coco_documents
from wisecrack.errors import WisecrackError


def test_captions_are_grouped_by_image(tmp_path):
    annotations = [
        {"id": 1, "image_id": 7, "caption": "A café."},
        {"id": 2, "image_id": 3, "caption": "A dog."},
        {"id": 3, "image_id": 7, "caption": "Two chairs."},
    ]
    path = tmp_path / "captions.json"
    path.write_text(json.dumps({"images": [], "annotations": annotations}))
    assert read_coco_documents(path) == [["A café.", "Two chairs."], ["A dog."]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"annotations": [', "Invalid JSON"),
        (b"\x89PNG", "Invalid JSON"),
        (b"[]", "top level"),
        (b'{"annotations": []}', "at least 1 item"),
        (b'{"annotations": [{"image_id": 1, "bbox": [0, 0, 1, 1]}]}', "annotations.0.caption"),
    ],
)
def test_another_kind_of_file_gets_one_line(tmp_path, content, cause):
    path = tmp_path / "other.json"
    path.write_bytes(content)
    with pytest.raises(WisecrackError, match=rf"^.*other\.json is not a COCO captions file .*{cause}.*$"):
        read_coco_documents(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(WisecrackError, match=r"Cannot read .*absent\.json"):
        read_coco_documents(tmp_path / "absent.json")
