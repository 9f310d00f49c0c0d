"""What the settings come to on this machine: the pictures, the prompts and the methods that can run."""

from functools import cached_property
from typing import get_args

from wisecrack.data.demo import DEMO_CAPTIONS
from wisecrack.data.folders import listing_digest
from wisecrack.data.sources import PictureSource
from wisecrack.data.store import LAYOUT
from wisecrack.datasets.settings import SourceName
from wisecrack.errors import WisecrackError
from wisecrack.prompting.prompts import Prompt
from wisecrack.workflow.prompt_book import PromptBook
from wisecrack.workflow.settings import Settings
from wisecrack.workflow.variants import Variants


class Study:
    """Making one finds the faults of the set-up that concern every target."""

    def __init__(self, given: Settings) -> None:
        self.variants = Variants(given)
        self.settings = settings = self.variants.settings
        # The user's own pictures win over a preset's data sets.
        self.datasets = [] if settings.images else list(dict.fromkeys(settings.datasets.use))
        self.sarcasm_dataset = None if settings.images else settings.sarcasm.dataset
        if self.datasets and settings.captions:
            raise WisecrackError("config: captions needs images too, because the data sets bring their own")
        skip = [settings.cache / LAYOUT, *(settings.datasets.folder / name for name in get_args(SourceName))]
        self.pictures = None if self.datasets else PictureSource(settings.images, skip)
        self._files = files = self.pictures.find() if self.pictures else {}
        # How many pictures a data set has is known only once it is downloaded.
        self.is_large = bool(self.datasets) or len(files) > settings.shard_size
        self.captions = settings.captions or (None if settings.images or self.datasets else DEMO_CAPTIONS)
        self.has_references = bool(self.captions or self.datasets)
        self.methods = self.runnable(settings.compared)
        if not self.methods:
            raise WisecrackError("config: every method in table2 needs a captions table, and there is none")

        searched = {name: settings.sweeps.searches[name].method for name in settings.sweeps.run}
        self.searches = [name for name, method in searched.items() if self.runnable([method])]
        self.points = [point for point in self.variants.points if point.search in self.searches]

        self.prompts = PromptBook(settings)
        self.prompts.check_own()
        for name in settings.with_pools(self.methods):
            if settings.methods[name].kind in ("direct", "ircot"):
                self.writer_prompt(name)

    @cached_property
    def listing(self) -> str:
        """Late, because every job on a cluster plans the run again, and this looks at every file."""
        return listing_digest(self._files)

    def runnable(self, methods: list[str]) -> list[str]:
        return [name for name in methods if self.has_references or not self.settings.needs_references(name)]

    def writer_prompt(self, method: str) -> Prompt:
        """What a method asks of its own model: a caption, reasoning, or resolutions."""
        settings, adapter = self.settings.methods[method], self.settings.adapter_of(method)
        name = settings.prompt or ("cot" if settings.kind == "cot" else "resolutions")
        if name == "resolutions" and adapter and adapter.data == "resolutions":
            name = "trained_resolutions"
        return self.prompts.get(self.settings.writer(method), name)

    def paper_label(self, method: str, run_as: str | None = None) -> str | None:
        settings = self.settings.methods[method]
        if settings.kind != "reference" or settings.paper_label:
            return settings.paper_label and settings.paper_label + self._if_off(method, run_as or method)
        if self.captions == DEMO_CAPTIONS:
            return "Reference (model-written)"
        return "Human" if self.settings.human_captions or self.datasets else "Reference"

    def title(self, method: str, run_as: str | None = None) -> str:
        return (self.settings.methods[method].title or method) + self._if_off(method, run_as or method)

    def _if_off(self, method: str, run_as: str) -> str:
        """A row's name must not promise a penalty that `beta`, or the winner of a search, has turned off."""
        planned, trained = (self.settings.adapter_of(name) for name in (method, run_as))
        off = ["beta"] if self.settings.methods[method].beta and not self.settings.beta_of(run_as) else []
        if planned and trained and planned.negative_sampling and not trained.negative_sampling:
            off.append("alpha")
        return "".join(f" (off: {name} is 0)" for name in off)
