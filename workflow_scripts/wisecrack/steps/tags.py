from wisecrack.prompting.rows import is_ok, picture_of, table_of
from wisecrack.sarcasm.tags import Tagger
from wisecrack.steps.job import Job


def run(job: Job) -> None:
    rows = job.pictures_to_caption().to_dicts()
    usable = [row for row in rows if is_ok(row)]
    tagger = Tagger(job.checkpoint("tagger"), job.cache, job.precision())
    for row, tags in zip(usable, tagger.tags([picture_of(row) for row in usable]), strict=True):
        row["tags"] = [tag.name for tag in tags]
        row["counts"] = [tag.count for tag in tags]
        row["confidences"] = [tag.confidence for tag in tags]
    job.write(table_of(rows, ["tags", "counts", "confidences"]))
