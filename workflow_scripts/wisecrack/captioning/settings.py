"""The settings for captioning some pictures, with no training set and no references."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from wisecrack.data.folders import NOT_DOWNLOADED, is_placeholder
from wisecrack.errors import WisecrackError
from wisecrack.workflow.hosting import without_local_models
from wisecrack.workflow.layers import chosen, load_settings
from wisecrack.workflow.settings import Settings

SARCASTIC = "sarcastic"


def method_flag(style: str, method: str | None) -> dict[str, Any]:
    """For sarcasm, `--method` names our chain or a row of EGRM."""
    if not method:
        return {}
    is_egrm = style == "sarcasm" and method != SARCASTIC
    return {"sarcasm": {"captioner": method}} if is_egrm else {"captioner": method}


def default_cache() -> Path:
    return user_cache_path("wisecrack")


def runs_egrm(style: str, *config: Mapping[str, Any]) -> bool:
    """Sarcasm is a chain, unless the config has settings for EGRM, or a preset and so another writer."""
    if style != "sarcasm" or (config and config[-1].get("captioner") == SARCASTIC):
        return False
    own = chosen(*config)
    return "sarcasm" in own or own.get("preset") not in (None, "none")


def captioning_settings(paths: list[Path], style: str, *config: Mapping[str, Any]) -> Settings:
    """The last layer of `config` holds the user's flags."""
    defaults = {"cache": default_cache()}
    fixed: dict[str, Any] = {
        "images": paths,
        "captions": None,
        "splits": {"train": 0, "dev": 0},
        # There are no training pictures to learn these from.
        "penalty": {"source": "built_in"},
        "sweeps": {"use_winners": False},
    }
    egrm = runs_egrm(style, *config)
    if style == "sarcasm" and not egrm:
        fixed["captioner"] = SARCASTIC
    for path in paths:
        if not path.exists():
            if is_placeholder(path):
                raise WisecrackError(f"{path} is {NOT_DOWNLOADED}")
            raise WisecrackError(f"there is no such file or folder: {path}")
    settings = load_settings(defaults, *config, fixed)
    if not egrm and (lighter := without_local_models(settings)):
        settings = load_settings(defaults, lighter, *config, fixed)
    if egrm and any(layer.get("model") or layer.get("writer") for layer in config[-1:]):
        written = {"sarcasm": {"consequence": "writer", "writers": ["writer"]}}
        settings = load_settings(defaults, written, *config, fixed)
    return settings
