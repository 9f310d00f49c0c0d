"""Counts the votes on today's captions into tables."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from wisecrack.errors import WisecrackError
from wisecrack.voting.ballots import Subject, Vote, standing
from wisecrack.voting.questions import Question, questions_of
from wisecrack.voting.statistics import interval_alpha, mean_and_error, nominal_alpha
from wisecrack.voting.tasks import CRITERIA, WORDING, Task
from wisecrack.voting.vote_store import VoteStore

log = logging.getLogger(__name__)

_REASON_COLUMNS = ["task", "image_id", "rater", "chosen", "reason", "captions"]
_NOT_COUNTED = "their captions have changed since, or their picture is no longer in the study"


def choice_table(
    task: Task,
    folder: Path,
    images: pl.DataFrame,
    captions: Mapping[str, pl.DataFrame],
    pictures: int | None,
    seed: int,
) -> pl.DataFrame:
    """Table 3 or 4, with a row for each method in `captions`."""
    questions = questions_of(task, images, captions, pictures, seed)
    counted, uncounted = _current_votes(task, folder, questions)
    if not counted:
        others = f" ({uncounted} are not counted: {_NOT_COUNTED})" if uncounted else ""
        raise WisecrackError(
            f"{folder} holds no votes on these captions{others}; collect some with `wisecrack vote` "
            f'("{WORDING[task].title}"), or from a crowd with `wisecrack vote export` and `import`'
        )
    winners = [
        [question.writers(vote.chosen) for vote in counted[subject]]
        for question in questions
        for subject in question.ballot.subjects
        if subject in counted
    ]
    cast = np.array([len(votes) for votes in winners])
    study = {
        "agreement": nominal_alpha(winners),
        "n_images": len(winners),
        "n_raters": _raters(counted),
        "n_votes": int(cast.sum()),
        "n_uncounted": uncounted,
    }
    rows = []
    for method in captions:
        # Methods that wrote the same caption split its votes, as they would if it were shown twice.
        won = np.array([sum((method in writers) / len(writers) for writers in votes) for votes in winners])
        rows.append(
            {"method": method} | mean_and_error("votes", won) | mean_and_error("share", won / cast) | study
        )
    return _table(rows)


def criteria_columns(
    folder: Path, images: pl.DataFrame, captions: Mapping[str, pl.DataFrame], pictures: int | None, seed: int
) -> pl.DataFrame | None:
    """The five criteria, with a row for each method in `captions`. None if no rating counts."""
    questions = questions_of("criteria", images, captions, pictures, seed)
    counted, _ = _current_votes("criteria", folder, questions)
    if not counted:
        return None
    scores = {
        (picture, caption): np.array([[vote.scores[caption][name] for name in CRITERIA] for vote in votes])
        for (picture, (caption,)), votes in counted.items()
    }
    agreement = {
        name: interval_alpha([by_rater[:, place] for by_rater in scores.values()])
        for place, name in enumerate(CRITERIA)
    }
    rows = []
    for method in captions:
        own = [(question.ballot.picture, question.captions[method]) for question in questions]
        rated = [scores[key] for key in own if key in scores]
        row: dict[str, object] = {"method": method}
        for place, name in enumerate(CRITERIA):
            row |= mean_and_error(name, [by_rater[:, place].mean() for by_rater in rated])
            row[f"{name}_agreement"] = agreement[name]
        counts = {"n_rated_images": len(rated), "n_raters": _raters(counted)}
        rows.append(row | counts | {"n_ratings": sum(map(len, rated))})
    return _table(rows)


def reasons_table(folder: Path, questions: Mapping[Task, Sequence[Question]]) -> pl.DataFrame:
    """The reasons given with the votes that count, beside the captions as that rater saw them."""
    rows = [row for task, asked in questions.items() for row in _reasons(task, folder, asked)]
    table = pl.DataFrame(rows, dict.fromkeys(_REASON_COLUMNS, pl.String), orient="row")
    return table.unique().sort(_REASON_COLUMNS)


def _reasons(task: Task, folder: Path, questions: Sequence[Question]) -> Iterator[tuple[str | None, ...]]:
    latest = standing(VoteStore(folder).votes(task))
    for question in questions:
        for vote in (vote for subject in question.ballot.subjects for vote in latest.get(subject, [])):
            if vote.answer.reason:
                shown = "\n".join(
                    f"{number}. {caption} [{', '.join(question.writers(caption))}]"
                    for number, caption in enumerate(vote.ballot.captions, start=1)
                )
                chosen = ", ".join(question.writers(vote.chosen)) or None
                yield task, question.image_id, vote.rater, chosen, vote.answer.reason, shown


def _current_votes(
    task: Task, folder: Path, questions: Sequence[Question]
) -> tuple[dict[Subject, list[Vote]], int]:
    """The standing votes on these questions, and the number of the others."""
    latest = standing(VoteStore(folder).votes(task))
    asked = (subject for question in questions for subject in question.ballot.subjects)
    counted = {subject: latest.pop(subject) for subject in asked if subject in latest}
    if uncounted := sum(map(len, latest.values())):
        noun = "rating" if task == "criteria" else "vote"
        log.warning("%d %s(s) are kept in %s but not counted: %s", uncounted, noun, folder, _NOT_COUNTED)
    return counted, uncounted


def _raters(counted: Mapping[Subject, Sequence[Vote]]) -> int:
    return len({vote.rater for votes in counted.values() for vote in votes})


def _table(rows: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    table = pl.DataFrame(rows, infer_schema_length=None)
    return table.with_columns(cs.by_dtype(pl.Null).cast(pl.Float64))
