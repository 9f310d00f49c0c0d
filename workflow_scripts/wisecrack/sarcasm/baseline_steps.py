"""The steps of the methods that EGRM is compared with."""

import polars as pl

from wisecrack.data.job import Job, warned
from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import PictureSource, Tracked
from wisecrack.models.access import checkpoint_of, precision_of
from wisecrack.models.classifier import Classifier
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import table_of
from wisecrack.prompting.runner import run_step
from wisecrack.sarcasm.baselines import neutralise, praise_and_combine, retrieve_and_rank
from wisecrack.sarcasm.lexicon_steps import corpus_of, lexicon_of


def sc_r3(job: Job, corpus: Tracked | None) -> None:
    nli = Classifier(checkpoint_of(job, "contradiction"), job.cache, precision_of(job, "contradiction"))
    rows = retrieve_and_rank(job.read("consequences").to_dicts(), corpus_of(corpus, lexicon_of(job)), nli)
    job.write(table_of(rows, ["caption", "second_sentence"]))


def sc_mts(job: Job, corpus: Tracked | None, praise: Prompt, synthesis: Prompt, seed: int) -> None:
    lexicon = lexicon_of(job)
    sentiment = Classifier(checkpoint_of(job, "sentiment"), job.cache, precision_of(job, "sentiment"))
    rows = neutralise(job.with_pictures(job.read("first_sentences")).to_dicts(), sentiment, lexicon)
    writer = asker(job, "writer", "writer", seed, tuned=praise.tuned)
    rows = praise_and_combine(rows, corpus_of(corpus, lexicon), writer, praise, synthesis)
    job.write(table_of(rows, ["caption", "keywords", "praise", "situation"]))


def pairs(job: Job, source: PictureSource, table: Tracked | None) -> None:
    """With no `table`, the pairs are a data set's. A picture with no split is trained on."""
    if table:
        pictures = source.find()
        listed = warned(read_references(table.path, pictures))
    else:
        listed = job.read("dataset")
        pictures = paths_in(listed)
    paired = {image_id: pictures[image_id] for image_id in listed["image_id"]}
    images = warned(build_manifest(paired, listed, 1, 0, job.cache))

    is_held_out = pl.col("pixels").is_in(job.read("held_out")["pixels"].drop_nulls().to_list())
    job.write(
        images.with_columns(split=pl.when(is_held_out).then(pl.lit("test")).otherwise("split")), "images"
    )
    job.write(listed)


def tuned(job: Job, prompt: Prompt, seed: int) -> None:
    writer = asker(job, "writer", "writer", seed)
    rows = run_step(job.pictures_to_caption().to_dicts(), writer, "caption", prompt, "line")
    job.write(table_of(rows, ["caption", "resolution"]))


def chain(job: Job) -> None:
    job.write(job.read("captions").join(job.own_pictures(), "image_id", "semi", maintain_order="left"))
