import json
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
from filelock import FileLock

from wisecrack.code_digest import code_digest, imported_by
from wisecrack.data.atomic import replacing
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.humor.examples import training_examples
from wisecrack.humor.penalty import token_weights
from wisecrack.humor.prompts import Prompt
from wisecrack.humor.rows import IS_OK, gathered
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.interface import Example, content_of
from wisecrack.steps.job import Job
from wisecrack.training.recipe import Recipe

SHAPES_THE_WEIGHTS = ("wisecrack.training.", "wisecrack.models.chat", "wisecrack.models.trees")


def run(job: Job, name: str, recipe: Recipe, prompt: Prompt, count: int, answers_per_example: int) -> None:
    pictures = _answers(job)
    train, dev = (
        training_examples(pictures.filter(split=split), prompt, count, answers_per_example)
        for split in ("train", "dev")
    )
    if not train:
        data = "a reference caption" if "references" in job.inputs else "a resolution"
        raise WisecrackError(
            f"{name} has nothing to learn from: no picture in the train split has {data}; "
            "add some, or list only the other methods under table2"
        )
    penalty = token_weights(job.read("penalty")) if recipe.negative_sampling else {}

    adapter = _trained(job.checkpoint("student"), train, dev, recipe, penalty, job.cache)
    for output in (job.outputs["weights"], job.outputs["config"]):
        with replacing(output) as draft:
            shutil.copyfile(adapter / output.name, draft)
    samples = sum(len(example.answers) for example in train)
    job.models["student"] = replace(job.models["student"], adapter=name, training_samples=samples)
    job.write(pl.DataFrame(json.loads((adapter / "curve.json").read_bytes()), infer_schema_length=None))


def _answers(job: Job) -> pl.DataFrame:
    if "references" in job.inputs:
        captions = job.with_pictures(job.read("references").drop_nulls("caption"))
        pooled = pl.col("caption").unique(maintain_order=True)
        return captions.group_by("sha256").agg(pl.col("path", "split").first(), answers=pooled)
    resolved = gathered(job.read("resolutions"), answers="resolution").filter(IS_OK)
    return job.with_pictures(resolved.join(job.read("descriptions"), "image_id", maintain_order="left"))


def _trained(
    checkpoint: Checkpoint,
    train: list[Example],
    dev: list[Example],
    recipe: Recipe,
    penalty: dict[int, float],
    cache: Path,
) -> Path:
    """The adapter's folder in the cache, named by all that decides its weights and its loss curve."""
    code = code_digest(
        name for name in imported_by("wisecrack.training.finetune") if name.startswith(SHAPES_THE_WEIGHTS)
    )
    examples = [[content_of(example) for example in split] for split in (train, dev)]
    folder = Store(cache, "adapters").path(
        [checkpoint.revision, examples, recipe, sorted(penalty.items()), code]
    )
    folder.mkdir(parents=True, exist_ok=True)
    # A second run that shares the cache waits here, and then finds the adapter made.
    with FileLock(folder / "lock"):
        if not (folder / "adapter").is_dir():
            from wisecrack.training.finetune import finetune

            finetune(checkpoint, train, dev, recipe, penalty, folder, cache)
    return folder / "adapter"
