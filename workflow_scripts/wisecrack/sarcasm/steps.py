"""The steps of EGRM: extraction, generation and ranking."""

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.data.job import Job, warned
from wisecrack.data.manifest import build_manifest, paths_in
from wisecrack.data.picture_tables import read_references
from wisecrack.data.sources import Tracked
from wisecrack.data.store import Store
from wisecrack.models.access import architecture_of, checkpoint_of, precision_of
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.models.versions import versioned
from wisecrack.prompting.asking import asker
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import is_ok, picture_of, table_of
from wisecrack.safety.steps import write_screened
from wisecrack.sarcasm.bart import Bart, frames
from wisecrack.sarcasm.cbart.writer import CbartWriter, is_cbart
from wisecrack.sarcasm.consequences import ask_consequences, comet_consequences
from wisecrack.sarcasm.drafts import Writer, constrained, prompted, write_drafts
from wisecrack.sarcasm.first_sentences import first_sentences
from wisecrack.sarcasm.grammar import Grammar
from wisecrack.sarcasm.keywords import Keywords, chosen_tags
from wisecrack.sarcasm.lexicon_steps import lexicon_of
from wisecrack.sarcasm.ranking import candidates_table, ranked, shortlist, with_factors
from wisecrack.sarcasm.tags import Tagger


def images(job: Job) -> None:
    """The run's own test pictures, or those of a data set."""
    if job.has("dataset"):
        listed = job.read("dataset")
        images, _ = build_manifest(paths_in(listed), listed, 0, 0, job.cache)
    else:
        images = job.read("images")
    job.write(images.filter(pl.col("split").fill_null("test") == "test"))


def tags(job: Job) -> None:
    rows = job.pictures_to_caption().to_dicts()
    usable = [row for row in rows if is_ok(row)]
    tagger = Tagger(checkpoint_of(job, "tagger"), job.cache, precision_of(job, "tagger"))
    for row, tags in zip(usable, tagger.tags([picture_of(row) for row in usable]), strict=True):
        row["tags"] = [tag.name for tag in tags]
        row["counts"] = [tag.count for tag in tags]
        row["confidences"] = [tag.confidence for tag in tags]
    job.write(table_of(rows, ["tags", "counts", "confidences"]))


def reverse(job: Job, prompt: Prompt, sentiments: Tracked | None, seed: int) -> None:
    given = pl.DataFrame(schema={"image_id": pl.String, "sentiment": pl.String})
    if sentiments:
        captions = warned(read_references(sentiments.path, job.paths()))
        best = captions.drop_nulls("caption").sort(
            "score", descending=True, nulls_last=True, maintain_order=True
        )
        given = best.unique("image_id", keep="first").select("image_id", sentiment="caption")
    pictures = job.pictures_to_caption().join(given, "image_id", "left", maintain_order="left")
    job.write(first_sentences(pictures, asker(job, "teacher", "teacher", seed), prompt, lexicon_of(job)))


def consequences(job: Job, prompt: Prompt, seed: int) -> None:
    rows = job.with_pictures(job.read("first_sentences")).to_dicts()
    if architecture_of(job, "consequence") == "bart":
        comet = Bart(checkpoint_of(job, "consequence"), precision_of(job, "consequence"), job.cache)
        results = comet_consequences(rows, comet, lexicon_of(job))
    else:
        results = ask_consequences(
            rows, asker(job, "consequence", "consequence", seed, tuned=prompt.tuned), prompt
        )
    job.write(table_of(results, ["sentiment", "first_sentence", "consequence"]))


def drafts(
    job: Job,
    name: str,
    kind: Keywords,
    most_tags: int,
    named_only: bool,
    wanted: int,
    prompt: Prompt,
    seed: int,
) -> None:
    lexicon = lexicon_of(job)
    rows = job.with_pictures(job.read("scenes")).to_dicts()
    if job.has("tags"):
        detected = dict(job.read("tags").select("image_id", "tags").iter_rows())
        for row in filter(is_ok, rows):
            nouns = [word.lower() for word, tag in lexicon.tagged(row["sentiment"]) if tag.startswith("NN")]
            row["tags"] = chosen_tags(detected[row["image_id"]], nouns, named_only=named_only)[:most_tags]
    job.write(write_drafts(rows, kind, wanted, _writer(job, f"writer {name}", prompt, seed), lexicon))


def _writer(job: Job, role: str, prompt: Prompt, seed: int) -> Writer:
    if architecture_of(job, "writer") != "bart":
        return prompted(asker(job, "writer", role, seed, tuned=prompt.tuned), prompt)
    checkpoint, precision = checkpoint_of(job, "writer", role), precision_of(job, "writer")
    identity, store = [versioned(checkpoint.revision, "writing"), precision], Store(job.cache, "drafts")
    if is_cbart(checkpoint):
        return constrained(CbartWriter(checkpoint, precision), identity, seed, store)
    return constrained(Bart(checkpoint, precision, job.cache), [*identity, frames()], seed, store)


def candidates(job: Job, most: int) -> None:
    drafts = []
    for writer, path in job.by_name("drafts").items():
        job.inherit(path)
        drafts.append(read_artifact(path).with_columns(writer=pl.lit(writer)))
    firsts = job.read("first_sentences").select("image_id", "first_sentence")
    rows = job.with_pictures(shortlist(drafts, most).join(firsts, "image_id", maintain_order="left"))
    scored = with_factors(
        rows.to_dicts(),
        Embedder(checkpoint_of(job, "relation"), job.cache),
        Classifier(checkpoint_of(job, "contradiction"), job.cache, precision_of(job, "contradiction")),
        Grammar(checkpoint_of(job, "grammar"), job.cache, precision_of(job, "grammar")),
    )
    job.write(candidates_table(scored, drafts))


def ranking(job: Job, weights: dict[str, float]) -> None:
    best = ranked(job.read("candidates"), weights).unique("image_id", keep="first", maintain_order=True)
    job.write(
        best.select(
            "image_id", "caption", pl.exclude("image_id", "caption", "status", "reason"), "status", "reason"
        )
    )


def screened(
    job: Job, method: str, weights: dict[str, float], screen_prompt: Prompt | None, seed: int
) -> None:
    best_first = ranked(job.read("candidates"), weights)
    with_keywords = best_first.with_columns(resolution=pl.col("keywords").list.join(", "))
    write_screened(job, with_keywords, ["resolution"], screen_prompt, seed)
