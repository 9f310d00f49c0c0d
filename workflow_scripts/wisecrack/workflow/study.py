"""What the settings come to on this machine: the pictures, the prompts and the methods that can run."""

import re
from functools import cached_property
from pathlib import PurePath
from typing import get_args

from wisecrack.data.demo import DEMO_CAPTIONS
from wisecrack.data.folders import listing_digest
from wisecrack.data.sources import PictureSource
from wisecrack.data.store import LAYOUT
from wisecrack.datasets.settings import SourceName
from wisecrack.errors import WisecrackError
from wisecrack.humor.chains import RESOLUTION
from wisecrack.prompting.library import PromptLibrary
from wisecrack.prompting.prompts import Prompt
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.variants import Variants

# The models that the paper's labels name, and how to know each by its source.
PAPER_MODELS = {"GPT4-V": r"gpt-?4(?:-\d+)?-?v", "LLaVA": "llava"}


class Study:
    """Making one finds the faults of the set-up that concern every target."""

    def __init__(self, given: Settings) -> None:
        self.variants = Variants(given)
        self.settings = settings = self.variants.settings
        # The user's own pictures win over a preset's data sets.
        self.datasets = [] if settings.images else list(dict.fromkeys(settings.datasets.use))
        self.sarcasm_dataset = None if settings.images else settings.sarcasm.dataset
        rows = settings.sarcasm.table1 if self.sarcasm_dataset else []
        if chain := next((name for name in rows if settings.sarcasm.methods[name].kind == "chain"), None):
            raise WisecrackError(f"config: {chain} in sarcasm.table1 takes images, not sarcasm.dataset")
        if self.datasets and settings.captions:
            raise WisecrackError("config: captions needs images too, because the data sets bring their own")
        downloads = (settings.datasets.folder / name for name in (*get_args(SourceName), "ratings"))
        skip = [settings.cache / LAYOUT, *downloads]
        self.pictures = None if self.datasets else PictureSource(settings.images, skip)
        self._files = files = self.pictures.find() if self.pictures else {}
        self.picture_count = len(files)
        # How many pictures a data set has is known only once it is downloaded.
        self.is_large = bool(self.datasets) or len(files) > settings.shard_size
        self.captions = settings.captions or (None if settings.images or self.datasets else DEMO_CAPTIONS)
        self.has_references = bool(self.captions or self.datasets)
        self.methods = self.runnable(settings.compared)
        searched = {name: settings.sweeps.searches[name].method for name in settings.sweeps.run}
        self.searches = [name for name, method in searched.items() if self.runnable([method])]
        self.points = [point for point in self.variants.points if point.search in self.searches]

        self.prompts = PromptLibrary(settings.prompts, settings.language)
        self.prompts.check_own([step.prompt for name in given.methods for step in given.steps_of(name)])
        self.given_methods = list(given.methods)

    @cached_property
    def listing(self) -> str:
        """Late, because every job on a cluster plans the run again, and this looks at every file."""
        return listing_digest(self._files)

    def runnable(self, methods: list[str]) -> list[str]:
        return [name for name in methods if self.has_references or not self.settings.needs_references(name)]

    def listed_in(self, table: str) -> list[str]:
        """The methods that the table with this number is asked for."""
        settings = self.settings
        pair = ["reference", settings.voting.against_reference]
        return {"1": settings.table1, "2": settings.compared, "3": settings.voting.best_of, "4": pair}[table]

    def rows_of(self, table: str) -> list[str]:
        listed = self.listed_in(table)
        runnable = self.runnable(listed)
        # A vote among fewer methods would be another vote.
        if not runnable or (table in "34" and runnable != listed):
            raise WisecrackError(
                f"table{table} needs reference captions; name a table with --config captions=FILE"
            )
        return runnable

    def prompt(self, model: str, name: str, *variables: str, scored: bool = False) -> Prompt:
        """In its stepwise form a `scored` prompt has its answers scored, which a server cannot do."""
        settings = self.settings.model(model)
        prompt = self.prompts.get(
            "joint" if scored and not settings.runs_here else settings.style, name, variables
        )
        is_shown = self.settings.is_shown_pictures(model)
        return prompt if is_shown else prompt.model_copy(update={"picture": False})

    def looking(self, key: str, model: str) -> str:
        """The model, for a part that words alone cannot fill."""
        if not self.settings.is_shown_pictures(model):
            raise WisecrackError(f"config: {key} must look at the picture, and {model} is sent only words")
        return model

    def require_english(self, what: str) -> None:
        if self.settings.language != "en":
            raise WisecrackError(
                f"config: {what} works in English only, and language is {self.settings.language}"
            )

    def paper_label(self, method: str, run_as: str | None = None) -> str | None:
        settings = self.settings.methods[method]
        if settings.kind != "reference" or settings.paper_label:
            label = settings.paper_label
            return label and label + self._if_stand_in(method, label) + self._if_off(method, run_as or method)
        if self.captions == DEMO_CAPTIONS:
            return "Reference (model-written)"
        return "Human" if self.settings.human_captions or self.datasets else "Reference"

    def title(self, method: str, run_as: str | None = None) -> str:
        return (self.settings.methods[method].title or method) + self._if_off(method, run_as or method)

    def _if_stand_in(self, method: str, label: str) -> str:
        """A row's name must not suggest a model that did not run."""
        steps = self.settings.steps_of(method)
        named = [source for model, source in PAPER_MODELS.items() if model in label]
        if not (steps and named):
            return ""
        # IRCoT's rows are named after what resolves.
        step = next((step for step in steps if step.name == RESOLUTION.name), steps[-1])
        ran = PurePath(self.settings.model(self.settings.model_of(step)).source).name.partition("?")[0]
        return "" if any(re.search(source, ran, re.IGNORECASE) for source in named) else f" (stand-in: {ran})"

    def _if_off(self, method: str, run_as: str) -> str:
        """A row's name must not promise a penalty that `beta`, or the winner of a search, has turned off."""
        planned, trained = (self.settings.adapter_of(name) for name in (method, run_as))
        is_unbiased = not self.settings.beta_of(self.settings.methods[run_as])
        off = ["beta"] if self.settings.methods[method].beta and is_unbiased else []
        if planned and trained and planned.negative_sampling and not trained.negative_sampling:
            off.append("alpha")
        return "".join(f" (off: {name} is 0)" for name in off)
