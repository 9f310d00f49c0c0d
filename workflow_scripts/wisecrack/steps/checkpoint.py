from dataclasses import asdict

import polars as pl

from wisecrack.datasets.archives import local_model
from wisecrack.models.checkpoints import TOKENIZER_FILES, Checkpoint, find_checkpoint
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Precision
from wisecrack.steps.job import Job


def run(
    job: Job,
    source: str,
    revision: str | None,
    precision: Precision,
    server: Server | None,
    tokenizer: str | None,
    spending_cap: float | None,
) -> None:
    if server:
        # A server's weights cannot be seen, so its revision is whatever the user says it is.
        folder = find_checkpoint(tokenizer, None, job.cache, TOKENIZER_FILES).path if tokenizer else ""
        checkpoint = Checkpoint(source, revision or "hosted", folder)
    else:
        checkpoint = find_checkpoint(local_model(source, job.cache), revision, job.cache)
    use = {
        "precision": precision,
        "server": server and server.model_dump_json(),
        "spending_cap": spending_cap,
    }
    job.write(pl.DataFrame([asdict(checkpoint) | use]))
