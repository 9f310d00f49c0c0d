import json

from wisecrack.data.atomic import replacing
from wisecrack.errors import WisecrackError
from wisecrack.steps.job import Job


def run(job: Job, searches: list[str]) -> None:
    """The index gives each search's best point, by its place among the search's points."""
    table = job.read("sweeps")
    flags = {search: table.filter(search=search)["best"].to_list() for search in searches}
    if undecided := [search for search in searches if not any(flags[search])]:
        raise WisecrackError(f"the search {undecided[0]} has no winner: it needs two or more dev pictures")
    with replacing(job.outputs["index"]) as draft:
        draft.write_text(json.dumps({search: flags[search].index(True) for search in searches}))
