"""What the settings come to on this machine: the pictures, the prompts and the methods that can run."""

from pathlib import Path

from wisecrack.data.demo import DEMO_CAPTIONS
from wisecrack.data.folders import listing_digest
from wisecrack.data.sources import PictureSource
from wisecrack.errors import WisecrackError
from wisecrack.humor.prompts import Prompt, load_prompt
from wisecrack.paths import RESOURCES
from wisecrack.planning.settings import Settings

CHAIN_PROMPTS = ("description", "incongruity", "resolutions", "candidates", "selection")
TRAINING_PROMPTS = ("trained_captions", "trained_resolutions")


class Study:
    """Making one finds every fault of the set-up that can be found without running a job."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pictures = PictureSource(settings.images, skip=[Path("results"), settings.cache])
        self.listing = listing_digest(self.pictures.find())
        self.captions = settings.captions or (None if settings.images else DEMO_CAPTIONS)

        wanted = list(dict.fromkeys(settings.table2 or settings.methods))
        self.methods = [name for name in wanted if self.captions or not settings.needs_references(name)]
        self.left_out = [name for name in wanted if name not in self.methods]
        if not self.methods:
            raise WisecrackError("config: every method in table2 needs a captions table, and there is none")

        built_in = RESOURCES / "prompts" / settings.language
        if not built_in.is_dir():
            known = ", ".join(sorted(folder.name for folder in built_in.parent.iterdir()))
            raise WisecrackError(f"config: language is {settings.language!r}, which is not one of {known}")
        folders = [settings.prompts, built_in] if settings.prompts else [built_in]
        asked = {(model, name) for model in settings.models for name in (*CHAIN_PROMPTS, *TRAINING_PROMPTS)}
        asked |= {
            (settings.writer(name), method.prompt)
            for name, method in settings.methods.items()
            if method.prompt
        }
        styled = {(settings.models[model].prompting, name) for model, name in asked}
        self._prompts = {(style, name): load_prompt(folders, style, name) for style, name in sorted(styled)}

    def prompt(self, role_or_model: str, name: str) -> Prompt:
        return self._prompts[self.settings.models[self.settings.model_name(role_or_model)].prompting, name]

    def paper_label(self, method: str) -> str | None:
        settings = self.settings.methods[method]
        if settings.kind != "reference" or settings.paper_label:
            return settings.paper_label
        if self.captions == DEMO_CAPTIONS:
            return "Reference (model-written)"
        return "Human" if self.settings.human_captions else "Reference"

    def penalised_model(self, methods: list[str]) -> str | None:
        """The model whose penalty words a gallery of these methods marks."""
        return next(
            (self.settings.writer(name) for name in methods if self.settings.is_penalised(name)), None
        )
