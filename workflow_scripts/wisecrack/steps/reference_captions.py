from wisecrack.humor.baselines import best_references
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    job.write(best_references(job.pictures_to_caption(), job.with_pictures(job.read("references"))))
