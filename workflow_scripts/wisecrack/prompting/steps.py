"""The steps of the rules that run chains.

A step's table holds its own column, and those of the earlier steps that have as many rows. So the input
`scene` has every step that was asked once, and `listed` every step that was asked for each item.
"""

from dataclasses import replace
from functools import partial

import polars as pl

from wisecrack.data.job import Job, warned
from wisecrack.data.picture_tables import read_corrections
from wisecrack.data.shards import within_sample
from wisecrack.data.sources import Tracked
from wisecrack.models.access import is_text_only, open_chooser, own_adapter
from wisecrack.prompting.asking import Asker, asker
from wisecrack.prompting.chain import CAPTION, ReplyKind
from wisecrack.prompting.originality import LearnedLines
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import gathered, step_columns, table_of, with_candidates
from wisecrack.prompting.runner import run_step
from wisecrack.prompting.selection import select


def corrections(job: Job, table: Tracked, once: list[str], several: list[str]) -> None:
    job.write(warned(read_corrections(table.path, job.paths(), once, several)))


def ask(
    job: Job,
    name: str,
    prompt: Prompt,
    reply: ReplyKind,
    count: int | None,
    beta: float,
    sees: bool,
    role: str,
    corrected_as: str,
    splits: list[str],
    sample: tuple[int, int] | None,
    seed: int,
) -> None:
    """`sample` is the number of train pictures to take, and the seed that picks them."""
    pictures = job.pictures_to_caption(splits).select(
        "image_id", "sha256", "path", "split", "status", "reason"
    )
    pictures, scene, items = within_sample(pictures, *sample) if sample else pictures, [], []
    if job.has("scene"):
        scene = step_columns(earlier := job.read("scene"))
        pictures = _continued(pictures, earlier)
    if job.has("listed"):
        items = step_columns(earlier := job.read("listed"))
        pictures = _continued(pictures, gathered(earlier.with_columns(item=pl.struct(items)), items="item"))
    if job.has("corrections"):
        given = job.read("corrections").filter(step=corrected_as).group_by("image_id").agg(given="text")
        pictures = pictures.join(given, "image_id", "left", maintain_order="left")

    model = chain_asker(job, "model", role, name, seed, sees, beta, prompt.tuned)
    rows = run_step(
        [{"corrected": False} | row for row in pictures.to_dicts()], model, name, prompt, reply, count
    )

    texts = [*(items if count or items else scene), *["reasoning"] * (reply == "reasoned"), name]
    if name == CAPTION:
        texts = [*dict.fromkeys(["resolution", *texts])]
    if count or items:
        columns = ["index", *texts]
    else:
        columns = [CAPTION, *texts[:-1]] if name == CAPTION else [*texts, "corrected"]
    job.write(table_of(rows, columns, texts=texts))


def selection(job: Job, prompt: Prompt, sees: bool, seed: int) -> None:
    candidates = job.read("candidates")
    texts = [CAPTION, *step_columns(candidates.drop(CAPTION))]
    pictures, scene = with_scene(job, with_candidates(candidates, *texts))
    model = chain_asker(job, "model", "selector", "selection", seed, sees)
    job.write(table_of(select(pictures.to_dicts(), model, prompt, scene), texts, texts=texts))


def with_scene(job: Job, table: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The rows with their pictures and the job's `scene`, if it has one, and the names of its steps."""
    pictures = job.with_pictures(table)
    if not job.has("scene"):
        return pictures, []
    names = step_columns(scene := job.read("scene"))
    return pictures.join(scene.select("image_id", *names), "image_id", maintain_order="left"), names


def chain_asker(
    job: Job, model: str, role: str, step: str, seed: int, sees: bool, beta: float = 0, tuned: bool = True
) -> Asker:
    """A model that reads only text is asked without the picture."""
    plain, text_only = asker(job, model, role, seed, beta, tuned), is_text_only(job, model)
    record = partial(plain.record, step=step)
    adapter = own_adapter(job, model)
    return replace(
        plain,
        sees=sees and not text_only,
        as_chat=text_only,
        learned=LearnedLines.of(adapter) if adapter else None,
        chooser=open_chooser(job, model),
        record=record,
    )


def _continued(pictures: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    return pictures.drop("status", "reason").join(earlier, "image_id", maintain_order="left")
