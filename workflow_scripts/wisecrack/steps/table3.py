from pathlib import Path

from wisecrack.steps.choices import write_choices
from wisecrack.steps.job import Job


def run(
    job: Job, folder: Path, labels: list[tuple[str, str | None]], pictures: int | None, seed: int
) -> None:
    write_choices(job, "best", folder, labels, pictures, seed)
