"""The jobs' conda environment, made from the package's own list of dependencies."""

from importlib.metadata import requires
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from wisecrack.paths import WORKFLOW

ENVS = WORKFLOW / "envs"


def conda_environment(folder: Path) -> str:
    """Write its file there. Snakemake copies that before it reads it, so it cannot refer to other files."""
    lines = (ENVS / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = {canonicalize_name(line.partition("==")[0]): line for line in lines}
    libraries = [
        pins.get(canonicalize_name(needed.name), str(needed))
        for needed in map(Requirement, requires("wisecrack") or [])
        if not needed.name.startswith("snakemake") and (not needed.marker or needed.marker.evaluate())
    ]
    environment = yaml.safe_load((ENVS / "wisecrack.yaml").read_bytes())
    environment["dependencies"].append({"pip": libraries})
    path = folder / "wisecrack.yaml"
    path.write_text(yaml.safe_dump(environment), encoding="utf-8")
    return str(path)
