"""Finds the tasks that a run's results allow."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wisecrack.data.artifacts import read_artifact
from wisecrack.errors import WisecrackError
from wisecrack.voting.questions import Question, questions_of
from wisecrack.voting.settings import Voting
from wisecrack.voting.tasks import Task


@dataclass(frozen=True)
class Offer:
    questions: dict[Task, list[Question]]
    missing: dict[Task, str]  # why each other task cannot be offered


def find_offer(results: Path, voting: Voting, sarcasm: Sequence[str], seed: int) -> Offer:
    """`sarcasm` names the methods of the sarcasm table."""
    humor_target, sarcasm_target = results / "table2.csv", results / "sarcasm" / "table1.csv"
    sources: dict[Task, tuple[Sequence[str], Path]] = {
        "best": (voting.best_of, humor_target),
        "pair": (["reference", voting.against_reference], humor_target),
        "criteria": (sarcasm, sarcasm_target),
    }
    offer = Offer({}, {})
    for task, (methods, target) in sources.items():
        files = {method: target.parent / "captions" / f"{method}.parquet" for method in methods}
        if absent := [method for method, file in files.items() if not file.is_file()]:
            offer.missing[task] = f"no captions by {', '.join(absent)} (`wisecrack run {target}`)"
            continue
        images = read_artifact(target.parent / "images.parquet")
        captions = {method: read_artifact(file) for method, file in files.items()}
        if questions := questions_of(task, images, captions, voting.pictures, seed):
            offer.questions[task] = questions
        else:
            offer.missing[task] = "no test picture has captions to compare from all its methods"
    if not offer.questions:
        causes = "; ".join(f"{task}: {cause}" for task, cause in offer.missing.items())
        raise WisecrackError(f"there is nothing to vote on yet. {causes}")
    return offer
