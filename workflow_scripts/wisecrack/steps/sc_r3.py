from wisecrack.data.sources import Tracked
from wisecrack.models.classifier import Classifier
from wisecrack.prompting.rows import table_of
from wisecrack.sarcasm.baselines import retrieve_and_rank
from wisecrack.steps.job import Job
from wisecrack.steps.lexicon_input import corpus_of, lexicon_of


def run(job: Job, corpus: Tracked | None) -> None:
    nli = Classifier(job.checkpoint("contradiction"), job.cache, job.precision())
    rows = retrieve_and_rank(job.read("consequences").to_dicts(), corpus_of(corpus, lexicon_of(job)), nli)
    job.write(table_of(rows, ["caption", "second_sentence"]))
