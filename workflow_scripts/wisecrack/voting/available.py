"""Finds the tasks that a run's results allow."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wisecrack.data.artifacts import read_artifact
from wisecrack.errors import WisecrackError
from wisecrack.voting.questions import Question, questions_of
from wisecrack.voting.settings import Voting
from wisecrack.voting.tasks import Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AvailableTasks:
    questions: dict[Task, list[Question]]
    missing: dict[Task, str]  # why each other task is not available


def available_tasks(results: Path, voting: Voting, sarcasm: Sequence[str], seed: int) -> AvailableTasks:
    """`sarcasm` names the methods of the sarcasm table."""
    humor_target, sarcasm_target = results / "table2.csv", results / "sarcasm" / "table1.csv"
    sources: dict[Task, tuple[Sequence[str], Path]] = {
        "best": (voting.best_of, humor_target),
        "pair": (["reference", voting.against_reference], humor_target),
        "criteria": (sarcasm, sarcasm_target),
    }
    available = AvailableTasks({}, {})
    for task, (methods, target) in sources.items():
        files = {method: target.parent / "captions" / f"{method}.parquet" for method in methods}
        if absent := [method for method, file in files.items() if not file.is_file()]:
            available.missing[task] = f"no captions by {', '.join(absent)} (`wisecrack run {target}`)"
            continue
        manifest = target.parent / "images.parquet"
        images = read_artifact(manifest)
        captions = {method: read_artifact(file) for method, file in files.items()}
        replaced = {method: _replaced(captions[method], files[method], images, manifest) for method in files}
        if stale := sorted(set().union(*replaced.values())):
            methods_behind = ", ".join(method for method in files if replaced[method])
            cause = f"the captions by {methods_behind} are older than they are (`wisecrack run {target}`)"
            log.warning(
                "The task %s leaves out %d picture(s), such as %r: %s", task, len(stale), stale[0], cause
            )
            images = images.filter(~pl.col("image_id").is_in(stale))
        if questions := questions_of(task, images, captions, voting.pictures, seed):
            available.questions[task] = questions
        else:
            available.missing[task] = "no test picture has captions to compare from all its methods"
    if not available.questions:
        causes = "; ".join(f"{task}: {cause}" for task, cause in available.missing.items())
        raise WisecrackError(f"there is nothing to vote on yet. {causes}")
    return available


def _replaced(captions: pl.DataFrame, file: Path, images: pl.DataFrame, manifest: Path) -> set[str]:
    """The ids under which there is now another picture than the one that was captioned, or may be."""
    both = captions.filter(status="ok").join(images, "image_id", suffix="_now")
    if "sha256" in captions.columns:
        return set(both.filter(pl.col("sha256") != pl.col("sha256_now"))["image_id"])
    # Earlier releases did not record the picture. Their captions hold until the pictures are listed anew.
    is_listed_anew = "pixels" in images.columns and manifest.stat().st_mtime > file.stat().st_mtime
    return set(both["image_id"]) if is_listed_anew else set()
