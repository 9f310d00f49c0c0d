from wisecrack.humor.ircot import resolve
from wisecrack.prompting.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, count: int, beta: float, split: str | None, seed: int) -> None:
    """With no `split`, this is the teacher's data set of the train and dev pictures."""
    pictures = job.pictures_to_caption(split) if split else job.pictures("train", "dev")
    described = pictures.drop("status", "reason").join(
        job.read("descriptions"), "image_id", maintain_order="left"
    )
    job.write(resolve(described, asker(job, "writer" if split else "teacher", seed, beta), prompt, count))
