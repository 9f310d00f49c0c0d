from wisecrack.models.hosted.estimate import PlannedCalls, estimate
from wisecrack.prompting.rows import IS_OK
from wisecrack.report.costs import write_costs
from wisecrack.steps.job import Job


def run(job: Job, planned: list[PlannedCalls], resolution_pictures: int | None) -> None:
    pictures = job.read("images").filter(IS_OK).unique("sha256")
    counts = {split: pictures.filter(split=split).height for split in ("train", "dev", "test")}
    counts["train"] = min(counts["train"], resolution_pictures or counts["train"])
    rows = []
    for calls in planned:
        usage = estimate(
            calls.server,
            requests=calls.per_picture * sum(counts[split] for split in calls.splits),
            prompt_characters=calls.prompt_characters,
            max_tokens=calls.max_tokens,
            with_picture=True,
        )
        rows.append({"step": calls.step, "model": calls.model} | vars(usage))
    write_costs(rows, job.outputs["csv"])
