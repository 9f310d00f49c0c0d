from wisecrack.data.artifacts import read_artifact
from wisecrack.data.coco import read_coco_documents
from wisecrack.data.sources import Tracked
from wisecrack.errors import WisecrackError
from wisecrack.humor.vocabulary import Vocabulary
from wisecrack.steps.job import Job


def run(job: Job, source: Tracked, stop_words: Tracked) -> None:
    checkpoint = job.checkpoint("tokenizer")
    vocabulary = Vocabulary(checkpoint.folder(), stop_words.path)
    if not source.built_in:
        job.write(vocabulary.shares(read_coco_documents(source.path)))
    elif vocabulary.made(counts := read_artifact(source.path)):
        job.write(counts)
    else:
        raise WisecrackError(
            f"the built-in COCO counts do not fit the tokenizer of {checkpoint.name}; name a COCO captions "
            "file with --config coco_captions=FILE, or set penalty.source to built_in"
        )
