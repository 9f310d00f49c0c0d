"""Lays a user's config over the defaults, and checks the result."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from wisecrack.errors import WisecrackError
from wisecrack.models.names import spelt_out
from wisecrack.paths import RESOURCES, WORKFLOW
from wisecrack.validation import first_fault
from wisecrack.workflow.settings import Settings

DEFAULTS = WORKFLOW / "config.yaml"
PRESETS = RESOURCES / "presets"
NOT_ENGLISH = RESOURCES / "not_english.yaml"
_PRICED = (["source"], ["server", "url"], ["server", "kind"])


def read_config(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise WisecrackError(f"cannot read {path}: {first_fault(error)}") from None
    if not isinstance(content, dict):
        raise WisecrackError(f"{path} must hold `key: value` lines")
    return content


def load_settings(*layers: Mapping[str, Any]) -> Settings:
    """Defaults, the preset, what another language changes, the layers. Only mappings merge, key by key."""
    preset = _at(reduce(merged, layers, None), "preset")
    defaults = read_config(DEFAULTS)
    own = [_changes(layer, defaults) for layer in layers]
    language = (
        {} if _at(reduce(merged, layers, None), "language") in (None, "en") else read_config(NOT_ENGLISH)
    )
    stack, named = spelt_out([defaults, _preset(str(preset)) if preset else {}, language, *own])
    config = reduce(_laid_over, stack[1:], merged({"models": named}, stack[0]))
    if isinstance(config["adapters"], dict):
        shared = {"training": config["training"]}
        config["adapters"] = {name: merged(shared, own) for name, own in config["adapters"].items()}
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        raise WisecrackError(f"config: {first_fault(error, Settings)}") from None


def chosen(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """What the user's layers say, without the defaults and the preset."""
    defaults = read_config(DEFAULTS)
    return reduce(merged, (_changes(layer, defaults) for layer in layers), {})


def merged(below: Any, above: Any) -> Any:
    if not isinstance(above, Mapping):
        # On the command line, Snakemake leaves null a string.
        return None if above == "null" else above
    below = below if isinstance(below, Mapping) else {}
    return {**below, **{key: merged(below.get(key), value) for key, value in above.items()}}


def _changes(layer: Mapping[str, Any], defaults: Mapping[str, Any]) -> Mapping[str, Any]:
    """Of the defaults' own file, as in a checkout, or of a copy, only what was edited is a choice."""
    if not defaults.keys() <= layer.keys():
        return layer
    return {key: value for key, value in layer.items() if key not in defaults or value != defaults[key]}


def _preset(name: str) -> dict[str, Any]:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    if name != "none" and name not in presets:
        raise WisecrackError(f"config: preset is {name!r}, which is not one of {', '.join(presets)}")
    return read_config(presets[name]) if name in presets else {}


def _laid_over(config: dict[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """Merge, except that a price or an adapter holds only for the model that it was given for."""
    # A teacher is both the eye and the writer, whatever a lower layer made those.
    below = config | ({"eye": None, "writer": None} if "teacher" in layer else {})
    if layer.keys() & {"teacher", "writer"} and config["resolver"] == config["writer"]:
        # The new writer may take no bias, and the old one is too large to download only to resolve.
        below["resolver"] = config["teacher"]
    result: dict[str, Any] = merged(below, layer)
    for name in config["methods"] if isinstance(config["methods"], Mapping) else ():
        # A method of the user's that has an optional one's name must not vanish from Table 2.
        if _at(config, "methods", name, "optional") is True and _at(layer, "methods", name, "kind"):
            result["methods"][name] = merged(None, layer["methods"][name])
    for name in config["models"] if isinstance(config["models"], Mapping) else ():
        moved = any(_at(config, "models", name, *key) != _at(result, "models", name, *key) for key in _PRICED)
        if (
            moved
            and _at(result, "models", name, "server", "price")
            and not _at(layer, "models", name, "server", "price")
        ):
            result = merged(result, {"models": {name: {"server": {"price": None}}}})
        moved = moved or _at(layer, "models", name, "server")
        if moved and _at(result, "models", name, "adapter") and not _at(layer, "models", name, "adapter"):
            result = merged(result, {"models": {name: {"adapter": None}}})
    return result


def _at(value: Any, *keys: str) -> Any:
    return reduce(lambda part, key: part.get(key) if isinstance(part, Mapping) else None, keys, value)
