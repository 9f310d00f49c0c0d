import polars as pl

from wisecrack.data.store import file_digest
from wisecrack.datasets.files import MOST_BYTES, local_file
from wisecrack.errors import WisecrackError
from wisecrack.steps.job import Job


def run(job: Job, source: str) -> None:
    path = local_file(source, job.cache, MOST_BYTES, lambda path: None)
    if not path.is_file():
        raise WisecrackError(f"the corpus {source} is neither a file nor an address")
    job.write(pl.DataFrame({"path": [str(path)], "sha256": [file_digest(path)]}))
