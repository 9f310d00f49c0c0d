from dataclasses import replace

from wisecrack.data.artifacts import read_provenance, write_artifact
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    """The whole says what made it as its shards do, so that a reader need not know that there were any."""
    table = job.read("shards").sort("image_id", maintain_order=True)
    for shard in job.files("shards"):
        job.inherit(shard)  # one with nothing to ask may credit fewer models
    provenance = read_provenance(job.files("shards")[0])
    assert provenance
    write_artifact(table, job.outputs["table"], replace(provenance, models=job.models))
