from wisecrack.datasets.fetching import fetch
from wisecrack.datasets.settings import SourceName, Sources
from wisecrack.steps.job import Job


def run(job: Job, name: SourceName, sources: Sources, seed: int) -> None:
    job.write(fetch(name, sources, seed, job.cache))
