from wisecrack.humor.baselines import ask_directly
from wisecrack.humor.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, beta: float, split: str, count: int | None, seed: int) -> None:
    """With a `count`, these are that many candidates for each picture."""
    job.write(ask_directly(job.pictures_to_caption(split), asker(job, "writer", seed, beta), prompt, count))
