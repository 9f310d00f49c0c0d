"""The step that downloads the lexicons, and how the other steps open them."""

from pathlib import Path

import polars as pl

from wisecrack.data.job import Job
from wisecrack.data.sources import Tracked
from wisecrack.data.tables import read_sentences
from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.lexicon_files import fill, filling_command
from wisecrack.sarcasm.lexicon_sources import from_nltk
from wisecrack.sarcasm.retrieval import Corpus


def lexicons(job: Job, folder: Path) -> None:
    try:
        revision = fill(folder, from_nltk)
    except WisecrackError as error:
        raise WisecrackError(
            f"{error}; run again later, or get the lexicons from conda-forge with `{filling_command(folder)}`"
        ) from error
    job.write(pl.DataFrame({"path": [str(folder.absolute())], "revision": [revision]}))


def lexicon_of(job: Job) -> Lexicon:
    return Lexicon(Path(job.read("lexicons")["path"].item()))


def corpus_of(source: Tracked | None, lexicon: Lexicon) -> Corpus:
    if source is None:
        return Corpus(lexicon.examples(), lexicon)
    return Corpus(read_sentences(source.path), lexicon)
