import json
from dataclasses import replace

import polars as pl

from wisecrack.errors import WisecrackError
from wisecrack.humor.examples import training_examples
from wisecrack.humor.penalty import token_weights
from wisecrack.models.adapter_files import publish_adapter
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import IS_OK, gathered
from wisecrack.steps.job import Job
from wisecrack.training.cache import trained_adapter
from wisecrack.training.recipe import Recipe
from wisecrack.training.task import Task

TUNINGS = {"lora": "LoRA", "full": "full tuning"}


def run(job: Job, name: str, recipe: Recipe, prompt: Prompt, count: int, answers_per_example: int) -> None:
    job.seed = recipe.seed
    pictures = _answers(job)
    train, dev = (
        training_examples(pictures.filter(split=split), prompt, count, answers_per_example)
        for split in ("train", "dev")
    )
    if not train:
        data = "a reference caption" if job.has("references") else "a resolution"
        raise WisecrackError(
            f"{name} has nothing to learn from: no picture in the train split has {data}; "
            "add some, or leave its method out of the table or the searches"
        )
    penalty = token_weights(job.read("penalty")) if recipe.negative_sampling else {}

    adapter = trained_adapter(Task(job.checkpoint("student"), train, dev, recipe, penalty), job.cache)
    publish_adapter(adapter, job.outputs["weights"].parent, job.cache)
    samples = sum(len(example.answers) for example in train)
    job.models["student"] = replace(
        job.models["student"], adapter=name, training_samples=samples, tuning=TUNINGS[recipe.tune]
    )
    job.write(pl.DataFrame(json.loads((adapter / "curve.json").read_bytes()), infer_schema_length=None))


def _answers(job: Job) -> pl.DataFrame:
    if job.has("references"):
        captions = job.with_pictures(job.read("references").drop_nulls("caption"))
        pooled = pl.col("caption").unique(maintain_order=True)
        return captions.group_by("sha256").agg(pl.col("path", "split").first(), answers=pooled)
    resolved = gathered(job.read("resolutions"), answers="resolution").filter(IS_OK)
    return job.with_pictures(resolved.join(job.read("descriptions"), "image_id", maintain_order="left"))
