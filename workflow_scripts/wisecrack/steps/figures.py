from wisecrack.report.search_plot import write_search_plot
from wisecrack.steps.job import Job


def run(job: Job, search: str, varied: list[str]) -> None:
    write_search_plot(job.read("sweeps").filter(search=search), varied, job.outputs["plot"])
