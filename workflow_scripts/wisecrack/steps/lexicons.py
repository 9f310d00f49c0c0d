from pathlib import Path

import polars as pl

from wisecrack.errors import WisecrackError
from wisecrack.sarcasm.lexicon_files import fill, filling_command
from wisecrack.sarcasm.lexicon_sources import from_nltk
from wisecrack.steps.job import Job


def run(job: Job, folder: Path) -> None:
    try:
        revision = fill(folder, from_nltk)
    except WisecrackError as error:
        raise WisecrackError(
            f"{error}; run again later, or get the lexicons from conda-forge with `{filling_command(folder)}`"
        ) from error
    job.write(pl.DataFrame({"path": [str(folder.absolute())], "revision": [revision]}))
