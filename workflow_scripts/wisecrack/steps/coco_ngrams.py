from wisecrack.data.artifacts import read_artifact
from wisecrack.data.sources import Tracked
from wisecrack.evaluation.ngram_counts import count_ngrams
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.steps.coco_corpus import coco_documents
from wisecrack.steps.job import Job


def run(job: Job, source: Tracked | None, tokenizer: Tokenizer) -> None:
    if source and source.built_in:
        job.write(read_artifact(source.path))
    else:
        job.write(count_ngrams(coco_documents(job, source), tokenizer))
