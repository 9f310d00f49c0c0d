"""Builds the model that a job's inputs name: a checkpoint, and perhaps an adapter and a penalty."""

import polars as pl

from wisecrack.data.store import file_digest
from wisecrack.hosted.server import Server
from wisecrack.humor.asking import Asker
from wisecrack.humor.penalty import logit_bias
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Backend
from wisecrack.progress import job_title
from wisecrack.steps.job import Job, models_of


def asker(job: Job, role: str, seed: int, beta: float = 0) -> Asker:
    penalty = job.read("penalty") if beta else None
    model = _hosted(job, role, penalty) if job.read("checkpoint")["server"].item() else _local(job, role)
    return Asker(model, seed, {} if penalty is None else logit_bias(penalty, beta))


def _local(job: Job, role: str) -> CachedModel:
    checkpoint = job.checkpoint(role)
    precision = job.read("checkpoint")["precision"].item()
    identity = [checkpoint.revision, precision]
    adapter = None
    if "adapter" in job.inputs:
        adapter = job.inputs["weights"].parent
        job.models[role] = models_of(job.inputs["adapter"])["student"]
        identity += [file_digest(job.inputs["weights"]), file_digest(job.inputs["adapter_config"])]

    def load() -> Backend:
        # torch takes seconds to import, and a job whose replies are all cached never needs it.
        from wisecrack.models.backends import load_backend

        return load_backend(checkpoint, precision, job.cache, adapter)

    return CachedModel(identity, load, job.cache)


def _hosted(job: Job, role: str, penalty: pl.DataFrame | None) -> CachedModel:
    checkpoint = job.checkpoint(role)
    server_json, cap = job.read("checkpoint").select("server", "spending_cap").row(0)
    server = Server.model_validate_json(server_json)

    def load() -> Backend:
        # Nor does such a job need the SDK, or a key.
        from wisecrack.hosted.backend import HostedBackend
        from wisecrack.hosted.ledger import Ledger

        canary = None
        if penalty is not None:
            canary = max(penalty.select("token_id", "token").iter_rows(), key=lambda pair: len(pair[1]))
        return HostedBackend(
            checkpoint.name,
            server,
            Ledger(job.cache, cap),
            job.cache,
            job_title.get(),
            canary,
            checkpoint.revision,
        )

    return CachedModel([checkpoint.name, checkpoint.revision, server.identity], load, job.cache)
