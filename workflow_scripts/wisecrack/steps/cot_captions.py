from wisecrack.humor.baselines import reason_then_caption
from wisecrack.prompting.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, conclusion: Prompt | None, beta: float, seed: int) -> None:
    writer = asker(job, "writer", seed, beta)
    job.write(reason_then_caption(job.pictures_to_caption(), writer, prompt, conclusion))
