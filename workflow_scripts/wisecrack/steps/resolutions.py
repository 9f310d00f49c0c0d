from wisecrack.humor.ircot import resolve
from wisecrack.humor.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, count: int, beta: float, for_training: bool, seed: int) -> None:
    pictures = job.pictures("train", "dev") if for_training else job.test_pictures()
    described = pictures.drop("status", "reason").join(
        job.read("descriptions"), "image_id", maintain_order="left"
    )
    job.write(
        resolve(described, asker(job, "teacher" if for_training else "writer", seed, beta), prompt, count)
    )
