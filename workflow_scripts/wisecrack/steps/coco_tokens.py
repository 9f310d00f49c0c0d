from wisecrack.data.artifacts import read_artifact
from wisecrack.data.sources import Tracked
from wisecrack.errors import WisecrackError
from wisecrack.humor.vocabulary import Vocabulary
from wisecrack.steps.coco_corpus import coco_documents
from wisecrack.steps.job import Job


def run(job: Job, source: Tracked | None, stop_words: Tracked) -> None:
    checkpoint = job.checkpoint("tokenizer")
    vocabulary = Vocabulary(checkpoint.folder(), stop_words.path)
    if not source or not source.built_in:
        job.write(vocabulary.shares(coco_documents(job, source)))
    elif vocabulary.made(counts := read_artifact(source.path)):
        job.write(counts)
    else:
        raise WisecrackError(
            f"the built-in COCO counts do not fit the tokenizer of {checkpoint.name}; set coco_captions to "
            "download or to a COCO captions file, or set penalty.source to built_in"
        )
