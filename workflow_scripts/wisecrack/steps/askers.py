"""Builds the model that a job's inputs name: a checkpoint, and perhaps an adapter and a penalty."""

from wisecrack.data.store import file_digest
from wisecrack.humor.asking import Asker
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Backend, LogitBias
from wisecrack.steps.job import Job, models_of


def asker(job: Job, role: str, seed: int, bias: LogitBias | None = None) -> Asker:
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

    return Asker(CachedModel(identity, load, job.cache), seed, bias or {})
