from wisecrack.prompting.prompts import Prompt
from wisecrack.safety.comparison import compare
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(job: Job, prompt: Prompt, seed: int) -> None:
    described = job.read("descriptions").select("image_id", "description", "incongruity")
    captioned = job.read("captions").join(described, "image_id", "left", maintain_order="left")
    job.write(compare(job.with_pictures(captioned), asker(job, "teacher", seed), prompt))
