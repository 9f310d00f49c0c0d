"""`wisecrack.caption`."""

import base64
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from wisecrack.captioning.given import GivenPicture, as_file
from wisecrack.captioning.resident import Resident
from wisecrack.captioning.results import Caption, Wishes
from wisecrack.captioning.settings import method_flag
from wisecrack.data.pictures import load_image
from wisecrack.errors import WisecrackError
from wisecrack.fields import MOST_CANDIDATES
from wisecrack.workflow.layers import read_config

PREVIEW_SIDE = 640
_IN_A_NOTEBOOK = """
<div style="display: flex; flex-wrap: wrap; gap: 1.5em; align-items: center">
  <img src="data:image/jpeg;base64,{{ preview }}" alt="" style="max-width: min(100%, 360px)">
  <ol style="flex: 1 1 18em">
  {% for caption in captions %}
    <li style="margin: 0.6em 0"><span dir="auto" style="font: 1.25em Georgia, serif">{{ caption.text }}</span>
    {% if caption.steps %}<details style="opacity: 0.75"><summary>Why?</summary>
      {% for name, text in caption.steps.items() %}<div><b>{{ name }}:</b> {{ text }}</div>{% endfor %}
    </details>{% endif %}</li>
  {% endfor %}
  </ol>
</div>"""

_resident = Resident()


class Captions(list[Caption]):
    """A picture's captions, best first. A notebook shows them beside the picture."""

    def __init__(self, captions: Iterable[Caption], preview: Image.Image) -> None:
        super().__init__(captions)
        self._preview = preview

    def _repr_html_(self) -> str:
        from wisecrack.captioning.drawing import encoded

        preview = base64.b64encode(encoded(self._preview, "JPEG")).decode()
        return str(jinja2.Template(_IN_A_NOTEBOOK, autoescape=True).render(preview=preview, captions=self))


def caption(
    picture: GivenPicture,
    *,
    style: str = "humor",
    model: str | None = None,
    n: int | None = None,
    seed: int | None = None,
    eye: str | None = None,
    writer: str | None = None,
    url: str | None = None,
    preset: str | None = None,
    method: str | None = None,
    corrections: Mapping[str, str] | None = None,
    context: str = "",
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
) -> Captions:
    """Caption a picture, given as a path or a Pillow image. The models stay loaded for the next call.

    Gives up to `n` screened captions, best first, each with `.text` and `.steps`. By default they are
    those that `wisecrack caption` prints, whose flags the arguments are named after. `corrections` maps
    a step's name, such as "description", to your own text for it. `context` says what the picture cannot,
    such as who is in it. `config` is a YAML file or a mapping of settings.

    Raises PictureError if this picture gets no caption, and WisecrackError for a fault of the set-up.
    """
    if n is not None and not (isinstance(n, int) and 1 <= n <= MOST_CANDIDATES):
        raise WisecrackError(f"n is {n!r}, where a whole number from 1 to {MOST_CANDIDATES} is needed")
    roles = {"model": model, "eye": eye, "writer": writer, "url": url, "preset": preset}
    flags = {key: str(value) for key, value in roles.items() if value is not None} | method_flag(
        style, method
    )
    own = config if isinstance(config, Mapping) else read_config(Path(config)) if config else {}
    layers: list[Mapping[str, Any]] = [own, flags if seed is None else {**flags, "seed": seed}]
    given = {step: text.strip() for step, text in (corrections or {}).items() if text.strip()}
    with as_file(picture) as path:
        preview = load_image(path, PREVIEW_SIDE)
        return Captions(_resident.caption(path, style, layers, Wishes(n, given, context.strip())), preview)
