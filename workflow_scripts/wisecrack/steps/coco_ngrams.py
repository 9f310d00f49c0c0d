from wisecrack.data.artifacts import read_artifact
from wisecrack.data.coco import read_coco_documents
from wisecrack.data.sources import Tracked
from wisecrack.evaluation.ngram_counts import count_ngrams
from wisecrack.evaluation.tokenizers import Tokenizer
from wisecrack.steps.job import Job


def run(job: Job, source: Tracked, tokenizer: Tokenizer) -> None:
    if source.built_in:
        job.write(read_artifact(source.path))
    else:
        job.write(count_ngrams(read_coco_documents(source.path), tokenizer))
