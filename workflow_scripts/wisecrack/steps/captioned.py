import polars as pl

from wisecrack.humor.penalty import word_weights
from wisecrack.report.gallery import WORDING, MethodResults, write_gallery
from wisecrack.safety.screening import NONE_PASSED
from wisecrack.sarcasm import story
from wisecrack.steps.gallery import Shown, scenes_of
from wisecrack.steps.job import Job, writers_of

HUMOR = ["image_id", "caption", "description", "incongruity", "resolution", "status", "reason"]
SARCASM = {"description": "sentiment", "incongruity": "consequence", "resolution": "keywords"}


def run(job: Job, method: Shown, places: int) -> None:
    """No caption that the screen held back reaches these files."""
    screened, scenes = job.read("screened"), scenes_of(job)
    captions = screened.unique("image_id", keep="first", maintain_order=True)
    if scenes is not None:
        # What a picture was taken to show may be the very reason that none of its captions passed.
        is_shown = ~pl.col("image_id").is_in(captions.filter(reason=NONE_PASSED)["image_id"].to_list())
        scenes = scenes.with_columns(pl.when(is_shown).then(pl.col("description", "incongruity")))
    table = captions if scenes is None else captions.join(scenes, "image_id", maintain_order="left")
    table = table.select(
        name if name in table.columns else pl.lit(None, pl.String).alias(name) for name in HUMOR
    )
    for place in range(2, places + 1):
        others = screened.filter(place=place).select("image_id", pl.col("caption").alias(f"caption_{place}"))
        table = table.join(others, "image_id", "left", maintain_order="left")
    table = table.rename(SARCASM) if job.has("consequences") else table
    job.write_twins(table)

    name, title, penalised = method
    model = "; ".join(map(str, writers_of(job.models)))
    write_gallery(
        job.outputs["page"],
        images=job.pictures_to_caption(),
        descriptions=scenes,
        methods=[MethodResults(name, title, model, captions, screened, None, penalised)],
        table=None,
        penalty_words=word_weights(job.read("penalty")) if job.has("penalty") else {},
        cache=job.cache,
        wording=story.WORDING if job.has("consequences") else WORDING,
    )
