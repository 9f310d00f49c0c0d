"""The prompts of a run's language, with the user's own laid over them."""

import logging
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import get_args

from wisecrack.errors import WisecrackError
from wisecrack.models.settings import Style
from wisecrack.paths import RESOURCES
from wisecrack.prompting.prompts import Prompt, load_prompt

BUILT_IN = RESOURCES / "prompts"

log = logging.getLogger(__name__)


class PromptLibrary:
    def __init__(self, own: Path | None, language: str) -> None:
        self._own = own
        self._folders = tuple(folder for folder in (own, BUILT_IN / language) if folder and folder.is_dir())
        lists = [*([own / "stop_words.txt"] if own else []), RESOURCES / "stop_words" / f"{language}.txt"]
        found = [path for path in lists if path.is_file()]
        if not found:
            known = ", ".join(sorted(folder.name for folder in BUILT_IN.iterdir()))
            raise WisecrackError(
                f"config: language is {language!r}, which is not one of {known}; for another, "
                "name a folder of its prompts and stop_words.txt as prompts"
            )
        self.stop_words: Path = found[0]
        self._load = cache(load_prompt)

    def get(self, style: Style, name: str, known: Collection[str] | None = None) -> Prompt:
        """It may read the variables that are `known`, or any if that is None."""
        return self._load(self._folders, style, name, None if known is None else frozenset(known))

    def check_own(self, used: Collection[str]) -> None:
        """Read each of the user's prompts that is built in or `used`, and warn of the rest."""
        if not (folder := self._own):
            return
        names = {path.stem for path in BUILT_IN.glob("en/**/*.yaml")} | set(used)
        for path in sorted(folder.rglob("*.y*ml")):
            styles = [style for style in get_args(Style) if path.parent in (folder, folder / style)]
            if styles and path.suffix == ".yaml" and path.stem in names:
                self.get(styles[0], path.stem)
            else:
                log.warning("Warning: no step uses %s; a prompt is %s", path, folder / "STYLE" / "NAME.yaml")
