from wisecrack.data.artifacts import read_artifact
from wisecrack.datasets.fetching import combine
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    job.write(combine(map(read_artifact, job.by_name("datasets").values()), job.cache))
