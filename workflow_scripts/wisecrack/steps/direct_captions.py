from wisecrack.humor.baselines import ask_directly
from wisecrack.humor.penalty import logit_bias
from wisecrack.humor.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, beta: float, seed: int) -> None:
    bias = logit_bias(job.read("penalty"), beta) if beta else None
    job.write(ask_directly(job.test_pictures(), asker(job, "writer", seed, bias), prompt))
