from wisecrack.humor.ircot import select
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import gathered
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, seed: int) -> None:
    candidates = gathered(job.read("candidates"), captions="caption", resolutions="resolution")
    job.write(select(job.with_pictures(candidates), asker(job, "teacher", seed), prompt))
