from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from wisecrack.data.store import file_digest
from wisecrack.models import interface
from wisecrack.models.cached import CachedModel
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Picture, Reply, Request, Sampling
from wisecrack.models.picture_chat import PictureChat


def drawn(path, size):
    Image.new("L", size, 255).save(path)
    return Picture(file_digest(path), path)


@pytest.mark.parametrize("family", ["llava", "smolvlm"])
def test_a_long_screenshot_reaches_the_model_as_columns(tiny, tmp_path, family):
    seen = PictureChat(Path(tiny[family]), [0]).image(drawn(tmp_path / "a.png", (200, 3200)))
    middle_row = np.asarray(seen)[seen.height // 2, :, 0]
    assert (middle_row > 200).mean() > 0.7
    assert middle_row.min() < 250  # the gaps between the columns


@pytest.mark.parametrize(
    ("size", "is_local", "reply"),
    [((200, 3200), True, "new"), ((200, 3200), False, "old"), ((1080, 2400), True, "old")],
)
def test_only_a_local_reply_about_a_sliver_is_made_again(tiny, tmp_path, monkeypatch, size, is_local, reply):
    local = find_checkpoint(str(tiny["llava"]), None, tmp_path) if is_local else None

    class Saying(str):
        def generate(self, requests, bias):
            yield 0, [Reply(self)]

    def answer(text):
        request = Request(drawn(tmp_path / "a.png", size), ("a",), Sampling(1), 0)
        return CachedModel("model", lambda: Saying(text), tmp_path, local).generate([request], {})[0][0].text

    with monkeypatch.context() as before_folding:
        before_folding.setattr(interface, "looks_long", lambda _: False)
        answer("old")
    assert answer("new") == reply
