"""The built-in demo set."""

from importlib.util import find_spec
from pathlib import Path

from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES

DEMO = RESOURCES / "demo"
DEMO_CAPTIONS = DEMO / "captions.csv"
DEMO_SARCASM = DEMO / "sarcasm.csv"
PHOTOS = ("astronaut.png", "camera.png", "chelsea.png", "coffee.png", "rocket.jpg")


def demo_pictures() -> dict[str, Path]:
    """Our cartoons, and photos that scikit-image installs, by image id."""
    package = find_spec("skimage")
    if package is None or package.origin is None:
        raise WisecrackError("the demo set needs the package scikit-image")
    cartoons = {f"cartoons/{path.name}": path for path in sorted((DEMO / "cartoons").glob("*.png"))}
    return cartoons | {f"scikit-image/{name}": Path(package.origin).parent / "data" / name for name in PHOTOS}
