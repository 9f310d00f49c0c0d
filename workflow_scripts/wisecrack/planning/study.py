"""What the settings come to on this machine: the pictures, the prompts and the methods that can run."""

import logging
from itertools import product
from typing import get_args

from wisecrack.data.demo import DEMO_CAPTIONS
from wisecrack.data.folders import listing_digest
from wisecrack.data.sources import PictureSource
from wisecrack.data.store import LAYOUT
from wisecrack.datasets.settings import SourceName
from wisecrack.errors import WisecrackError
from wisecrack.humor.prompts import Prompt, Style, load_prompt
from wisecrack.paths import RESOURCES
from wisecrack.planning.settings import Settings

SHARED_PROMPTS = (
    *("description", "incongruity", "resolutions", "candidates", "selection"),
    *("trained_captions", "trained_resolutions"),
)

log = logging.getLogger(__name__)


class Study:
    """Making one finds every fault of the set-up that can be found without running a job."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # The user's own pictures win over a preset's data sets.
        self.datasets = [] if settings.images else list(dict.fromkeys(settings.datasets.use))
        if self.datasets and settings.captions:
            raise WisecrackError("config: captions needs images too, because the data sets bring their own")
        skip = [settings.cache / LAYOUT, *(settings.datasets.folder / name for name in get_args(SourceName))]
        self.pictures = None if self.datasets else PictureSource(settings.images, skip)
        self.listing = self.pictures and listing_digest(self.pictures.find())
        self.captions = settings.captions or (None if settings.images or self.datasets else DEMO_CAPTIONS)
        self.has_references = bool(self.captions or self.datasets)

        wanted = list(dict.fromkeys(settings.table2 or settings.methods))
        self.methods = [name for name in wanted if self.has_references or not settings.needs_references(name)]
        self.left_out = [name for name in wanted if name not in self.methods]
        if not self.methods:
            raise WisecrackError("config: every method in table2 needs a captions table, and there is none")

        built_in = RESOURCES / "prompts" / settings.language
        if not built_in.is_dir():
            known = ", ".join(sorted(folder.name for folder in built_in.parent.iterdir()))
            raise WisecrackError(f"config: language is {settings.language!r}, which is not one of {known}")
        self._folders = [settings.prompts, built_in] if settings.prompts else [built_in]
        self._prompts: dict[tuple[Style, str], Prompt] = {}
        for model, name in product(settings.models, SHARED_PROMPTS):
            self.prompt(model, name)
        for name, method in settings.methods.items():
            if method.prompt:
                self.writer_prompt(name)
        self._warn_of_unused_prompts()

    def prompt(self, role_or_model: str, name: str) -> Prompt:
        model = self.settings.models[self.settings.model_name(role_or_model)]
        # A server cannot score a text, so it is asked to choose.
        style = "joint" if model.server and name == "selection" else model.style
        if (style, name) not in self._prompts:
            self._prompts[style, name] = load_prompt(self._folders, style, name)
        return self._prompts[style, name]

    def writer_prompt(self, method: str) -> Prompt:
        """What a method asks of its own model: a caption, or resolutions."""
        adapter = self.settings.adapter_of(method)
        resolutions = "trained_resolutions" if adapter and adapter.data == "resolutions" else "resolutions"
        return self.prompt(self.settings.writer(method), self.settings.methods[method].prompt or resolutions)

    def paper_label(self, method: str) -> str | None:
        settings = self.settings.methods[method]
        if settings.kind != "reference" or settings.paper_label:
            return settings.paper_label and settings.paper_label + self._if_unbiased(method)
        if self.captions == DEMO_CAPTIONS:
            return "Reference (model-written)"
        return "Human" if self.settings.human_captions or self.datasets else "Reference"

    def title(self, method: str) -> str:
        return (self.settings.methods[method].title or method) + self._if_unbiased(method)

    def penalised_model(self, methods: list[str]) -> str | None:
        """The model whose penalty words a gallery of these methods marks."""
        return next(
            (self.settings.writer(name) for name in methods if self.settings.is_penalised(name)), None
        )

    def _if_unbiased(self, method: str) -> str:
        """A row's name must not promise a bias that `beta` has turned off."""
        is_off = self.settings.methods[method].beta == "default" and not self.settings.beta
        return " (off: beta is 0)" if is_off else ""

    def _warn_of_unused_prompts(self) -> None:
        if folder := self.settings.prompts:
            known = {
                folder / style / f"{name}.yaml" for style in get_args(Style) for _, name in self._prompts
            }
            for path in sorted(set(folder.rglob("*.y*ml")) - known):
                log.warning("Warning: no step uses %s; a prompt is %s", path, folder / "STYLE" / "NAME.yaml")
