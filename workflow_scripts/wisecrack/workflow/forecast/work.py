"""What kind of work a job is, and how much of it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.tables import read_table
from wisecrack.models.settings import ModelSettings
from wisecrack.workflow.chains import PlannedStep
from wisecrack.workflow.hosting import UNKNOWN_SIZE
from wisecrack.workflow.params import read_params
from wisecrack.workflow.plan import Plan
from wisecrack.workflow.shards import IMAGES
from wisecrack.workflow.study import Study

SPLITS = ("train", "dev", "test")
# The steps whose work does not grow with the test pictures, but with these.
_SPLITS_OF = {
    "data.steps.images": SPLITS,
    "humor.steps.penalty": ("train",),
    "humor.tuning.adapter": ("train",),
    "evaluation.steps.sweeps": ("dev",),
}


@dataclass(frozen=True)
class Work:
    step: str
    settings: dict[str, Any]
    models: list[ModelSettings]  # those that it may ask
    asks: PlannedStep | None  # its step of a chain
    pictures: float
    size: float  # what its time grows with

    @property
    def kind(self) -> list[Any]:
        """Jobs of one kind and size take about as long."""
        prompt = self.asks and self.asks.prompt
        asked = self.asks and prompt and [self.asks.name, prompt.sampling.max_tokens, prompt.picture]
        models = [
            [model.source, model.precision, model.server and model.server.host] for model in self.models
        ]
        return [self.step, models, asked]


class Workloads:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._counts: dict[str, dict[str, float]] = {}
        self.is_size_unknown = False

    def of(self, job: Any) -> Work:
        """Takes Snakemake's jobs in order, so that a list of pictures is not read if it is out of date."""
        if not job.params.get("step"):  # a plain Snakemake rule of the user's
            return Work(job.rule.name, {}, [], None, 0, 1)
        step, _, _, settings = read_params(dict(job.params.items()))
        plan, wildcards = self._plan, job.wildcards
        asks = None
        if step == "prompting.steps.ask":
            asks = plan.chains.at(wildcards.table)
        elif step == "prompting.steps.selection":
            asks = plan.chains.selection(wildcards.method)
        splits = asks.splits if asks else _SPLITS_OF.get(step, ("test",))
        has_pictures = "images" in job.input.keys() or step in _SPLITS_OF  # noqa: SIM118
        pictures = self._pictures(job, splits) if has_pictures else 0
        captions = [file for file in map(Path, job.input) if file.parent.name == "captions"]
        epochs = plan.settings.adapters[wildcards.adapter].training.epochs if wildcards.get("adapter") else 1
        size = (pictures or 1) * (asks.replies if asks else len(captions) or 1) * epochs
        return Work(step, settings, self._models(job), asks, pictures, size)

    def outdate(self, job: Any) -> None:
        """If this job has yet to list the pictures, their number is worked out from the settings."""
        for file in set(job.output) & set(IMAGES.values()):
            study = self._plan.study
            is_own_set = file == IMAGES["sarcasm"]
            if is_own_set and not study.sarcasm_dataset:
                continue
            self.is_size_unknown |= is_own_set or bool(study.datasets)
            self._counts[str(file)] = {"test": UNKNOWN_SIZE} if is_own_set else _expected_splits(study)

    def _models(self, job: Any) -> list[ModelSettings]:
        known = self._plan.settings.models
        files = (Path(file) for file in job.input if file != job.input.get("tokenizer"))
        names = dict.fromkeys(file.stem for file in files if file.parent.name == "checkpoints")
        return [known[name] for name in names if name in known]

    def _pictures(self, job: Any, splits: tuple[str, ...]) -> float:
        plan, is_sarcasm = self._plan, "/sarcasm/" in job.output[0]
        file = IMAGES["sarcasm" if is_sarcasm and plan.study.sarcasm_dataset else "humor"]
        if file not in self._counts:
            self._counts[file] = _listed_splits(Path(file))
        counts = dict(self._counts[file])
        is_sampled = "train" in splits and not any("references" in file for file in job.input)
        if is_sampled and (most := plan.settings.resolution_pictures):
            counts["train"] = min(counts.get("train", 0), most)
        if not (shard := job.wildcards.get("shard")):
            return sum(counts.get(split, 0) for split in splits)
        split = "test" if is_sarcasm else shard.partition("-")[0]
        return counts.get(split, 0) / len((plan.sarcasm if is_sarcasm else plan.humor).each("", [split]))


def _listed_splits(images: Path) -> dict[str, float]:
    return dict(Counter(read_artifact(images).unique("sha256")["split"])) if images.exists() else {}


def _expected_splits(study: Study) -> dict[str, float]:
    """Those that the captions table gives, and the shares of the rest."""
    given: Counter[str] = Counter()
    if study.captions:
        given.update(read_table(study.captions, ["image"], ["split"]).drop_nulls().unique("image")["split"])
    total, placed = study.picture_count or UNKNOWN_SIZE, sum(given[split] for split in SPLITS)
    splits = study.settings.splits
    shares = {"train": splits.train, "dev": splits.dev, "test": 1 - splits.train - splits.dev}
    return {
        split: given[split] * min(1, total / (placed or 1)) + max(0, total - placed) * share
        for split, share in shares.items()
    }
