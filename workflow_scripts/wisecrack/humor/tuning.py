"""The step that fine-tunes a model on captions or resolutions."""

import json
from dataclasses import replace

import polars as pl

from wisecrack.data.job import Job
from wisecrack.errors import WisecrackError
from wisecrack.humor.examples import training_examples
from wisecrack.humor.penalty import token_weights
from wisecrack.models.access import checkpoint_of, is_text_only, precision_of
from wisecrack.models.adapter_files import publish_adapter
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import IS_OK, gathered
from wisecrack.training.cache import trained_adapter
from wisecrack.training.recipe import Recipe
from wisecrack.training.settings import Adapter
from wisecrack.training.task import Task

TUNINGS = {"lora": "LoRA", "full": "full tuning"}


def adapter(
    job: Job, name: str, settings: Adapter, prompt: Prompt, count: int, sees: bool, seed: int
) -> None:
    student, text_only = checkpoint_of(job, "student"), is_text_only(job, "student")
    sees = sees and not text_only
    if not sees and settings.data != "resolutions":
        raise WisecrackError(
            f"adapters.{name} learns to caption from the picture, which {student.name} is not shown; "
            f"set adapters.{name}.model to eye"
        )
    pictures, training = _answers(job), settings.training
    train, dev = (
        [
            replace(each, picture=each.picture if sees else None, as_chat=text_only and prompt.chat)
            for each in training_examples(
                pictures.filter(split=split), prompt, count, training.answers_per_example
            )
        ]
        for split in ("train", "dev")
    )
    if not train:
        data = "a resolution" if settings.data == "resolutions" else "a reference caption"
        raise WisecrackError(
            f"{name} has nothing to learn from: no picture in the train split has {data}; "
            "add some, or leave its method out of the table or the searches"
        )
    recipe = Recipe(
        **training.model_dump(exclude={"answers_per_example"}),
        **settings.model_dump(exclude={"data", "model", "training", "seed"}),
        seed=seed,
        precision=precision_of(job, "student"),
    )
    penalty = token_weights(job.read("penalty")) if recipe.negative_sampling else {}

    trained = trained_adapter(Task(student, train, dev, recipe, penalty), job.cache)
    publish_adapter(trained, job.outputs["weights"].parent, job.cache)
    samples = sum(len(example.answers) for example in train)
    job.models["student"] = replace(
        job.models["student"], adapter=name, training_samples=samples, tuning=TUNINGS[recipe.tune]
    )
    job.write(pl.DataFrame(json.loads((trained / "curve.json").read_bytes()), infer_schema_length=None))


def _answers(job: Job) -> pl.DataFrame:
    if job.has("references"):
        captions = job.with_pictures(job.read("references").drop_nulls("caption"))
        pooled = pl.col("caption").unique(maintain_order=True)
        return captions.group_by("sha256").agg(pl.col("path", "split").first(), answers=pooled)
    resolved = gathered(job.read("resolutions"), answers="resolution").filter(IS_OK)
    return job.with_pictures(resolved.join(job.read("descriptions"), "image_id", maintain_order="left"))
