import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.models.classifier import Classifier
from wisecrack.models.embeddings import Embedder
from wisecrack.sarcasm.grammar import Grammar
from wisecrack.sarcasm.ranking import candidates_table, shortlist, with_factors
from wisecrack.steps.job import Job


def run(job: Job, relation: str, contradiction: str, grammar: str, most: int) -> None:
    drafts = []
    for writer, path in job.by_name("drafts").items():
        job.inherit(path)
        drafts.append(read_artifact(path).with_columns(writer=pl.lit(writer)))
    firsts = job.read("first_sentences").select("image_id", "first_sentence")
    rows = job.with_pictures(shortlist(drafts, most).join(firsts, "image_id", maintain_order="left"))
    scored = with_factors(
        rows.to_dicts(),
        Embedder(job.checkpoint("relation", relation), job.cache),
        Classifier(job.checkpoint("contradiction", contradiction), job.cache, job.precision(contradiction)),
        Grammar(job.checkpoint("grammar", grammar), job.cache, job.precision(grammar)),
    )
    job.write(candidates_table(scored, drafts))
