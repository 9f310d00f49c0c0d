"""The models that a job's inputs name. Only here is the choice made between a server and this machine."""

from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.artifacts import ModelRecord, read_artifact
from wisecrack.data.job import Job, models_of
from wisecrack.models.adapter_files import CHOOSER_FILE
from wisecrack.models.cached import CachedModel, cached_local_model
from wisecrack.models.checkpoints import Checkpoint, sees_pictures
from wisecrack.models.hosted.canary import Canary
from wisecrack.models.hosted.files_backend import open_folder
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Backend, Precision
from wisecrack.progress import job_title


def checkpoint_of(job: Job, model: str, role: str | None = None) -> Checkpoint:
    """The job's input `model`, which its output credits under `role`, or else under that name."""
    checkpoint = _checkpoint(_facts(job, model))
    job.credit(role or model, ModelRecord(checkpoint.name, checkpoint.revision))
    return checkpoint


def precision_of(job: Job, model: str) -> Precision:
    precision: Precision = _facts(job, model)["precision"]
    return precision


def architecture_of(job: Job, model: str) -> str | None:
    """transformers' `model_type`. None for a server's model, whose files cannot be seen."""
    facts = _facts(job, model)
    return None if facts["server"] else _checkpoint(facts).config().get("model_type", "")


def is_text_only(job: Job, model: str) -> bool:
    return architecture_of(job, model) is not None and not sees_pictures(_checkpoint(_facts(job, model)))


def open_model(
    job: Job, model: str, role: str, penalty: pl.DataFrame | None = None, tuned: bool = True
) -> tuple[CachedModel, ModelRecord]:
    """With the job's input `adapter`, if it has one. A server must prove that it applies the `penalty`."""
    facts, adapter = _facts(job, model), next(iter(job.files("adapter")), None)
    checkpoint = _checkpoint(facts)
    record = models_of(adapter)["student"] if adapter else ModelRecord(checkpoint.name, checkpoint.revision)
    server = facts["server"] and Server.model_validate_json(facts["server"])
    if server and server.folder:
        model_in_files, record = open_folder(checkpoint, server, _canary(penalty), job.cache)
        job.credit(role, record)
        return model_in_files, record
    job.credit(role, record)
    if server:
        return _hosted(checkpoint, server, facts["spending_cap"], penalty, job.cache), record
    folder = adapter.parent if adapter else own_adapter(job, model) if tuned else None
    return cached_local_model(checkpoint, facts["precision"], job.cache, folder), record


def own_adapter(job: Job, model: str) -> Path | None:
    """The one in the model's settings. One that the run trained takes its place."""
    folder = _facts(job, model).get("adapter")
    return Path(folder) if folder and not job.has("adapter") else None


def open_chooser(job: Job, model: str) -> CachedModel | None:
    facts, adapter = _facts(job, model), own_adapter(job, model)
    if not adapter or not (head := adapter / CHOOSER_FILE).is_file():
        return None
    return cached_local_model(_checkpoint(facts), facts["precision"], job.cache, head=head)


def _facts(job: Job, model: str) -> dict[str, Any]:
    return read_artifact(job.files(model)[0]).row(0, named=True)


def _checkpoint(facts: dict[str, Any]) -> Checkpoint:
    return Checkpoint(facts["name"], facts["revision"], facts["path"], facts.get("stamp", ""))


def _canary(penalty: pl.DataFrame | None) -> Canary | None:
    tokens = [] if penalty is None else penalty.select("token_id", "token").rows()
    return max(tokens, key=lambda pair: len(pair[1]), default=None)


def _hosted(
    checkpoint: Checkpoint, server: Server, cap: float, penalty: pl.DataFrame | None, cache: Path
) -> CachedModel:
    def load() -> Backend:
        # A job whose replies are all cached needs neither the SDK nor a key.
        from wisecrack.models.hosted.backend import HostedBackend
        from wisecrack.models.hosted.ledger import Ledger

        canary = _canary(penalty)
        return HostedBackend(
            checkpoint.name, server, Ledger(cache, cap), cache, job_title.get(), canary, checkpoint.revision
        )

    return CachedModel([checkpoint.name, checkpoint.revision, server.identity], load, cache)
