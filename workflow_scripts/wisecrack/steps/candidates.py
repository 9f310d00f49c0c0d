from wisecrack.humor.ircot import write_candidates
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import gathered
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, seed: int) -> None:
    described = job.read("descriptions").select("image_id", "description", "incongruity")
    resolved = gathered(job.read("resolutions"), resolutions="resolution")
    pictures = job.with_pictures(resolved.join(described, "image_id", maintain_order="left"))
    job.write(write_candidates(pictures, asker(job, "teacher", seed), prompt))
