from wisecrack.humor.baselines import ask_directly
from wisecrack.humor.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, beta: float, seed: int) -> None:
    job.write(ask_directly(job.test_pictures(), asker(job, "writer", seed, beta), prompt))
