"""The steps that learn the penalty, and the one that takes a reference for a caption."""

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job
from wisecrack.data.sources import Tracked
from wisecrack.datasets.steps import coco_documents
from wisecrack.errors import WisecrackError
from wisecrack.humor.penalty import penalty_tokens, spell_out, word_weights
from wisecrack.humor.vocabulary import Vocabulary
from wisecrack.models.access import checkpoint_of
from wisecrack.prompting.rows import IS_OK, Row, failed, gathered, is_ok, table_of


def coco_tokens(job: Job, source: Tracked | None, stop_words: Tracked) -> None:
    checkpoint = checkpoint_of(job, "tokenizer")
    vocabulary = Vocabulary(checkpoint.folder(), stop_words.path)
    if not source or not source.built_in:
        job.write(vocabulary.shares(coco_documents(job, source)))
    elif fitting := [*filter(vocabulary.made, map(read_artifact, source.path.parent.glob("coco_tokens_*")))]:
        job.write(fitting[0])
    else:
        raise WisecrackError(
            f"the built-in COCO counts do not fit the tokenizer of {checkpoint.name}; set coco_captions to "
            "download or to a COCO captions file, or set penalty.source to built_in"
        )


def penalty(
    job: Job,
    stop_words: Tracked,
    opening: str,
    built_in: Tracked | None,
    min_pictures: int,
    literal: bool,
    most_tokens: int | None,
) -> None:
    checkpoint = checkpoint_of(job, "tokenizer")
    vocabulary = Vocabulary(checkpoint.folder(), stop_words.path)
    if built_in:
        penalty = spell_out(word_weights(read_artifact(built_in.path)), vocabulary)
        why_none = f"{checkpoint.name} has a token for none of the built-in penalty words"
    else:
        # The opening is our words, not the model's.
        written = job.read("resolutions").with_columns(pl.col("resolution").str.strip_prefix(opening))
        resolved = job.with_pictures(gathered(written, texts="resolution"))
        documents = resolved.filter(IS_OK, split="train").unique("sha256")["texts"].to_list()
        background = job.read("background")
        penalty = penalty_tokens(
            documents, background, vocabulary, min_pictures=min_pictures, literal=literal
        )
        why_none = (
            f"no word is in the resolutions of {min_pictures} of the {len(documents)} training pictures; "
            "add pictures, lower penalty.min_pictures, or set penalty.source to built_in"
        )
    # With none, a row would be labelled as biased without being so.
    if penalty.is_empty():
        raise WisecrackError(f"there are no penalty tokens: {why_none}")
    job.write(penalty[:most_tokens])


def reference_captions(job: Job) -> None:
    """Each picture's best-scored caption; among equals, the first in the table. Copies share theirs."""
    references = job.with_pictures(job.read("references")).drop_nulls("caption")
    ranked = references.sort("score", descending=True, nulls_last=True, maintain_order=True)
    best = dict(ranked.unique("sha256", keep="first").select("sha256", "caption").iter_rows())

    def with_caption(row: Row) -> Row:
        if row["sha256"] not in best:
            return failed(row, "the captions table has none for this picture")
        return {**row, "caption": best[row["sha256"]]}

    rows = [with_caption(row) if is_ok(row) else row for row in job.pictures_to_caption().to_dicts()]
    job.write(table_of(rows, ["caption", "resolution"]))
