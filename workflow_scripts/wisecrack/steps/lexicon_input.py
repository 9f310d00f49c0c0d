"""What the steps that read English share."""

from pathlib import Path

from wisecrack.data.sources import Tracked
from wisecrack.data.tables import read_sentences
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.retrieval import Corpus
from wisecrack.steps.job import Job


def lexicon_of(job: Job) -> Lexicon:
    return Lexicon(Path(job.read("lexicons")["path"].item()))


def corpus_of(source: Tracked | None, lexicon: Lexicon) -> Corpus:
    if source is None:
        return Corpus(lexicon.examples(), lexicon)
    return Corpus(read_sentences(source.path), lexicon)
