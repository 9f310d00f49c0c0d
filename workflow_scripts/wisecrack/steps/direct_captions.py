from wisecrack.data.shards import within_sample
from wisecrack.humor.baselines import ask_directly
from wisecrack.prompting.prompts import Prompt
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job


def run(
    job: Job,
    prompt: Prompt,
    beta: float,
    split: str,
    count: int | None,
    sample: tuple[int | None, int],
    seed: int,
) -> None:
    """With a `count`, these are that many candidates for each picture. `sample` limits the train pictures."""
    pictures = within_sample(job.pictures_to_caption(split), *sample)
    job.write(ask_directly(pictures, asker(job, "writer", seed, beta), prompt, count))
