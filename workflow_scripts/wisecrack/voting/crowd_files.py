"""The same tasks as CSV files for a crowd platform, and its answers back."""

import html
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from wisecrack.data.tables import read_table, write_csv
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.voting.ballots import Answer, Ballot, Vote
from wisecrack.voting.questions import Question, preview
from wisecrack.voting.tasks import CRITERIA, LONGEST_REASON, NOTICE, TOP_SCORE, WORDING, Task
from wisecrack.voting.vote_store import VoteStore

_MTURK_COLUMNS = {"question": "input.question", "rater": "workerid", "status": "assignmentstatus"}


class Imported(NamedTuple):
    added: int
    known: int
    skipped: int


def export_tasks(
    questions: Mapping[Task, Sequence[Question]], store: VoteStore, seed: int, out: Path, mturk: bool
) -> list[Path]:
    """Write TASK.csv for each task, the pictures, and what to tell the raters."""
    files = {task: out / f"{task}.csv" for task in questions}
    for file in files.values():
        if file.exists():
            raise WisecrackError(f"{file} exists, and may hold answers; export to another folder")
    store.create()
    (out / "pictures").mkdir(parents=True, exist_ok=True)
    ballots = {task: [_with_picture(one, seed, out) for one in asked] for task, asked in questions.items()}
    for task, file in files.items():
        store.note_exported(ballots[task])
        write_csv(_sheet(ballots[task], mturk), file)
    (out / "instructions.txt").write_text(_instructions(list(questions)), encoding="utf-8")
    return list(files.values())


def import_answers(path: Path, store: VoteStore, mturk: bool) -> Imported:
    """A fault in any row leaves the store as it was."""
    ballots = store.exported()
    if not ballots:
        raise WisecrackError(f"no task was exported from {store.path}; begin with `wisecrack vote export`")
    most = max(len(ballot.captions) for ballot in ballots.values())
    answers = ["choice", *_score_columns(most), "reason"]
    names = ["question", "rater", "status", *answers]
    columns = [_MTURK_COLUMNS.get(name, f"answer.{name}") if mturk else name for name in names]
    table = read_table(path, columns[:2], columns[2:]).rename(dict(zip(columns, names, strict=True)))

    votes: dict[tuple[str, Ballot], Vote] = {}
    for row in table.iter_rows(named=True):
        if any(row[name] for name in answers) and (row["status"] or "").lower() != "rejected":
            try:
                vote = _vote(row, ballots)
            except WisecrackError as error:
                raise WisecrackError(f"{path}, line {row['line']}: {error}") from None
            votes[vote.rater, vote.ballot] = vote
    if not votes:
        raise WisecrackError(
            f"{path} holds no answers, which go in the columns choice or overall_1 and so on"
        )
    added = store.add_unseen(votes.values())
    return Imported(added, len(votes) - added, table.height - len(votes))


def _with_picture(question: Question, seed: int, out: Path) -> Ballot:
    ballot = question.ballot.shuffled(seed, "crowd")
    try:
        (out / "pictures" / f"{ballot.id}.jpg").write_bytes(preview(question.path, ballot.picture))
    except PictureError as error:
        raise WisecrackError(f"cannot export {question.path}: {error}") from error
    return ballot


def _sheet(ballots: Sequence[Ballot], mturk: bool) -> pl.DataFrame:
    rows = [
        {"question": ballot.id, "picture": f"{ballot.id}.jpg"}
        | {f"caption_{n}": _as_html(text) if mturk else text for n, text in enumerate(ballot.captions, 1)}
        for ballot in ballots
    ]
    sheet = pl.DataFrame(rows, infer_schema_length=None)
    if mturk:
        return sheet
    most = max(len(ballot.captions) for ballot in ballots)
    answers = _score_columns(most) if ballots[0].task == "criteria" else ["choice"]
    return sheet.with_columns(pl.lit(None, pl.String).alias(name) for name in ["rater", *answers, "reason"])


def _as_html(text: str) -> str:
    """Mechanical Turk pastes a cell into its page as it is."""
    escaped = html.escape(text).encode("ascii", "xmlcharrefreplace").decode()
    # Otherwise the guard against formulas would put an apostrophe in front, which raters would see.
    return f"&#{ord(text[0])};{escaped[1:]}" if text.startswith(tuple("=+-@")) else escaped


def _score_columns(captions: int) -> list[str]:
    return [f"{name}_{number}" for number in range(1, captions + 1) for name in CRITERIA]


def _instructions(tasks: Sequence[Task]) -> str:
    parts = [NOTICE, *(f"{task}.csv: {WORDING[task].instructions}" for task in tasks)]
    if "criteria" in tasks:
        parts += [f"{name} ({wording.title}): {wording.instructions}" for name, wording in CRITERIA.items()]
    return "\n\n".join([*parts, f"A reason is optional, and has at most {LONGEST_REASON} characters.\n"])


def _vote(row: Mapping[str, Any], ballots: Mapping[str, Ballot]) -> Vote:
    ballot, reason = ballots.get(row["question"]), row["reason"] or ""
    if ballot is None:
        raise WisecrackError(f"the question {row['question'] or ''!r} was not exported from this study")
    if not row["rater"]:
        raise WisecrackError("the answer has no rater")
    if len(reason) > LONGEST_REASON:
        raise WisecrackError(f"the reason is longer than {LONGEST_REASON} characters")
    numbers = range(1, len(ballot.captions) + 1)
    if ballot.task == "criteria":
        ratings = [{name: _number(row, f"{name}_{n}", 0, TOP_SCORE) for name in CRITERIA} for n in numbers]
        answer = Answer(ratings=ratings, reason=reason)
    elif (choice := _number(row, "choice", 1, len(numbers))).is_integer():
        answer = Answer(choice=int(choice), reason=reason)
    else:
        raise WisecrackError(f"choice is {row['choice']!r}, and must be a whole number")
    return Vote(f"crowd-{row['rater']}", ballot, answer)


def _number(row: Mapping[str, Any], column: str, lowest: int, highest: int) -> float:
    cell = row[column] or ""
    # Numbers this small have no thousands, so a comma can only be a decimal one.
    with suppress(ValueError):
        if lowest <= (number := float(cell.replace(",", "."))) <= highest:
            return number
    raise WisecrackError(f"{column} is {cell!r}, and must be a number from {lowest} to {highest}")
