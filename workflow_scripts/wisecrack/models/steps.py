"""The step that finds a model, and downloads it if need be."""

from dataclasses import asdict

import polars as pl

from wisecrack.data.job import Job
from wisecrack.datasets.archives import local_model
from wisecrack.errors import WisecrackError
from wisecrack.models.adapter_files import FILES
from wisecrack.models.checkpoints import TOKENIZER_FILES, Checkpoint, find_checkpoint
from wisecrack.models.settings import ModelSettings


def checkpoint(job: Job, model: ModelSettings, spending_cap: float | None) -> None:
    if model.runs_here:
        found = find_checkpoint(local_model(model.source, job.cache), model.revision, job.cache)
    else:
        # A server's weights cannot be seen, so its revision is whatever the user says it is.
        folder = model.tokenizer and find_checkpoint(model.tokenizer, None, job.cache, TOKENIZER_FILES).path
        found = Checkpoint(model.source, model.revision or "hosted", folder or "")
    adapter = model.adapter_folder
    if adapter and (missing := [name for name in FILES if not (adapter / name).is_file()]):
        raise WisecrackError(f"{adapter} is no adapter: it has no {missing[0]}")
    use = {
        "adapter": adapter and str(adapter.absolute()),
        "precision": model.precision,
        "server": model.server and model.server.model_dump_json(),
        "spending_cap": spending_cap,
    }
    job.write(pl.DataFrame([asdict(found) | use]))
