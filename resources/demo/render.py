"""Render each drawing in svg/ to a palette PNG in cartoons/.

Needs `pip install resvg-py pillow`.
"""

from io import BytesIO
from pathlib import Path

from PIL import Image
from resvg_py import svg_to_bytes

DEMO = Path(__file__).parent


def render(drawing: Path, target: Path) -> None:
    picture = Image.open(BytesIO(svg_to_bytes(svg_path=str(drawing)))).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(target, optimize=True)


if __name__ == "__main__":
    for drawing in sorted((DEMO / "svg").glob("*.svg")):
        render(drawing, DEMO / "cartoons" / f"{drawing.stem}.png")
