"""The prompts of a run's language, with the user's own laid over them."""

import logging
from pathlib import Path
from typing import get_args

from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.prompting.prompts import Prompt, Style, load_prompt
from wisecrack.workflow.settings import Settings

BUILT_IN = RESOURCES / "prompts"
# These score the possible answers in their stepwise form, which a server cannot do.
SCORED = ("selection", "offensiveness", "judge", "sentiment")

log = logging.getLogger(__name__)


class PromptBook:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        own, language = settings.prompts, settings.language
        self._folders = [folder for folder in (own, BUILT_IN / language) if folder and folder.is_dir()]
        lists = [*([own / "stop_words.txt"] if own else []), RESOURCES / "stop_words" / f"{language}.txt"]
        found = [path for path in lists if path.is_file()]
        if not found:
            known = ", ".join(sorted(folder.name for folder in BUILT_IN.iterdir()))
            raise WisecrackError(
                f"config: language is {language!r}, which is not one of {known}; for another, "
                "name a folder of its prompts and stop_words.txt as prompts"
            )
        self.stop_words: Path = found[0]
        self._loaded: dict[tuple[Style, str], Prompt] = {}

    def get(self, role_or_model: str, name: str) -> Prompt:
        model = self._settings.models[self._settings.model_name(role_or_model)]
        return self._load("joint" if model.server and name in SCORED else model.style, name)

    def check_own(self) -> None:
        """Read each of the user's prompts that a step knows, and warn of the rest."""
        if not (folder := self._settings.prompts):
            return
        names = {path.stem for path in BUILT_IN.glob("en/*/*.yaml")}
        names |= {method.prompt for method in self._settings.methods.values() if method.prompt}
        for path in sorted(folder.rglob("*.y*ml")):
            styles = [style for style in get_args(Style) if path == folder / style / f"{path.stem}.yaml"]
            if styles and path.stem in names:
                self._load(styles[0], path.stem)
            else:
                log.warning("Warning: no step uses %s; a prompt is %s", path, folder / "STYLE" / "NAME.yaml")

    def _load(self, style: Style, name: str) -> Prompt:
        if (style, name) not in self._loaded:
            self._loaded[style, name] = load_prompt(self._folders, style, name)
        return self._loaded[style, name]
