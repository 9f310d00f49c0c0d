"""Lays a user's config over the defaults, and checks the result."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from wisecrack.errors import WisecrackError
from wisecrack.paths import WORKFLOW
from wisecrack.planning.settings import Settings
from wisecrack.validation import first_fault

DEFAULTS = WORKFLOW / "config.yaml"


def read_config(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise WisecrackError(f"cannot read {path}: {first_fault(error)}") from None
    if not isinstance(content, dict):
        raise WisecrackError(f"{path} must hold `key: value` lines")
    return content


def load_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers win. Mappings merge key by key; anything else is replaced."""
    config = reduce(merged, layers, read_config(DEFAULTS))
    if isinstance(config["adapters"], dict):
        shared = {"training": config["training"]}
        config["adapters"] = {name: merged(shared, own) for name, own in config["adapters"].items()}
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        raise WisecrackError(f"config: {first_fault(error)}") from None


def merged(below: Any, above: Any) -> Any:
    if not isinstance(above, Mapping):
        # On the command line, Snakemake leaves null a string.
        return None if above == "null" else above
    below = below if isinstance(below, Mapping) else {}
    return {**below, **{key: merged(below.get(key), value) for key, value in above.items()}}
