from wisecrack.report.costs import write_spending
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    write_spending(job.cache, job.outputs["csv"])
