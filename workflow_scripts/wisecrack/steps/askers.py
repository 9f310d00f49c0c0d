"""Builds the model that a job's inputs name: a checkpoint, and perhaps an adapter and a penalty."""

import polars as pl

from wisecrack.humor.penalty import logit_bias
from wisecrack.models.cached import CachedModel, cached_local_model
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Backend
from wisecrack.progress import job_title
from wisecrack.prompting.asking import Asker
from wisecrack.steps.job import Job, models_of


def asker(job: Job, role: str, seed: int, beta: float = 0) -> Asker:
    penalty = job.read("penalty") if beta else None
    facts = job.model_facts()
    if facts["server"]:
        server = Server.model_validate_json(facts["server"])
        model = _hosted(job, job.checkpoint(role), server, facts["spending_cap"], penalty)
    else:
        model = local_model(job, role)
    return Asker(model, seed, {} if penalty is None else logit_bias(penalty, beta))


def local_model(job: Job, role: str, name: str | None = None) -> CachedModel:
    checkpoint, precision = job.checkpoint(role, name), job.precision(name)
    adapter = None
    if "adapter" in job.inputs:
        adapter = job.inputs["weights"].parent
        job.models[role] = models_of(job.inputs["adapter"])["student"]
    return cached_local_model(checkpoint, precision, job.cache, adapter)


def _hosted(
    job: Job, checkpoint: Checkpoint, server: Server, cap: float, penalty: pl.DataFrame | None
) -> CachedModel:
    def load() -> Backend:
        # A job whose replies are all cached needs neither the SDK nor a key.
        from wisecrack.models.hosted.backend import HostedBackend
        from wisecrack.models.hosted.ledger import Ledger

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
