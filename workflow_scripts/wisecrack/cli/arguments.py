"""Puts what people type after `wisecrack run` into the form that Snakemake reads."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from wisecrack.errors import WisecrackError
from wisecrack.paths import WORKFLOW

CONFIG, CONFIG_FILES = ("--config", "-C"), ("--configfile", "--configfiles")
_KEY = re.compile(r"[a-zA-Z_][\w-]*\w")  # the only ones that Snakemake takes


def for_snakemake(arguments: Sequence[str]) -> list[str]:
    """Snakemake takes every word after --config for a setting, and heeds only the last --config."""
    words: list[str] = []
    for argument in arguments:
        is_ours = argument.partition("=")[0] in ("--profile", *CONFIG, *CONFIG_FILES)
        words += argument.split("=", 1) if is_ours else [argument]

    targets: list[str] = []
    files: list[str] = []
    settings: list[str] = []
    others: list[str] = []
    option = None
    for previous, word in pairwise(["", *words]):
        if word.startswith("-") and option != "--":
            option = word
            others += [] if word in (*CONFIG, *CONFIG_FILES, "--") else [word]
        elif option in CONFIG and "=" in word:
            settings.append(_setting(word))
        elif option in CONFIG_FILES and (previous == option or word.endswith((".yaml", ".yml", ".json"))):
            files.append(_config_file(word))
        elif option in (None, *CONFIG, *CONFIG_FILES, "--"):
            targets.append(word)
        else:
            others.append(_profile(word) if previous == "--profile" else word)
    if targets and others:
        from snakemake.cli import get_argument_parser

        # All targets must stand together, and only Snakemake knows which other words are targets.
        for target in get_argument_parser().parse_known_args(others)[0].targets:
            del others[max(place for place, word in enumerate(others) if word == target)]
            targets.append(target)
    others += ["--configfile", *files] if files else []
    others += ["--config", *settings] if settings else []
    return [*targets, *others]


def _setting(word: str) -> str:
    """`training.epochs=2` becomes `training={"epochs": "2"}`."""
    key, _, text = word.partition("=")
    first, *inner = key.split(".")
    if not _KEY.fullmatch(first) or not all(inner):
        raise WisecrackError(f"--config {word}: there is no setting named {key!r}")
    if not inner:
        return word
    value: Any = text or "null"
    with suppress(yaml.YAMLError):  # as Snakemake reads a value
        value = yaml.load(value, yaml.BaseLoader)
    for name in reversed(inner):
        value = {name: value}
    return f"{first}={json.dumps(value, ensure_ascii=False)}"


def _config_file(name: str) -> str:
    from wisecrack.workflow.layers import read_config

    if not Path(name).is_fifo():  # which can be read only once
        read_config(Path(name))
    return name


def _profile(name: str) -> str:
    """`--profile slurm` names ours, unless Snakemake finds one of the user's by that name."""
    from snakemake.cli import get_profile_dir

    ours = {path.name: path for path in (WORKFLOW / "profiles").iterdir()}
    return name if get_profile_dir(name) else str(ours.get(name.removeprefix("profiles/"), name))
