"""What one rater sees and does. Every value returned here goes to their browser."""

import base64
import functools
import random
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from wisecrack.data.store import digest
from wisecrack.errors import PictureError, WisecrackError
from wisecrack.voting.ballots import Answer, Ballot, Vote, standing
from wisecrack.voting.questions import Question, preview
from wisecrack.voting.tasks import WORDING, Task
from wisecrack.voting.vote_store import VoteStore

_recent_preview = functools.lru_cache(maxsize=256)(preview)
# Of two answers that arrive together, the second must see the first.
_casting = threading.Lock()


class StaleBallotError(WisecrackError):
    def __init__(self) -> None:
        super().__init__("the study has changed since this page was opened; please reload it")


class AnsweredElsewhereError(WisecrackError):
    def __init__(self, earlier: dict[str, Any]) -> None:
        super().__init__("you have answered this picture elsewhere since this page showed it")
        self.earlier = earlier


class RaterSession:
    def __init__(
        self, questions: Mapping[Task, Sequence[Question]], store: VoteStore, seed: int, code: str
    ) -> None:
        self._questions, self._store, self._seed = questions, store, seed
        # Whoever knows a code can vote under it, so the store holds only a digest.
        self._rater = f"page-{digest(code)[:12]}"

    def tasks(self) -> list[dict[str, Any]]:
        """Each available task, and which of its questions have been answered."""
        return [
            {"name": task, **WORDING[task]._asdict(), "answered": self._answered(task)}
            for task in self._questions
        ]

    def question(self, task: Task, place: int) -> dict[str, Any]:
        """With the rater's earlier answer, or the ratings of it that still hold."""
        question, ballot = self._at(task, place)
        try:
            jpeg = _recent_preview(question.path, ballot.picture)
        except PictureError as error:
            raise PictureError(f"this picture cannot be shown ({error}); please skip it") from error
        return {
            "ballot": ballot.id,
            "picture": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}",
            **_answer_shown(ballot, self._store.votes(task, self._rater)),
        }

    def cast(self, task: Task, place: int, ballot_id: str, answer: Answer, seen: str | None = None) -> None:
        """`seen` is the version of the earlier answer that the rater was shown. No other is replaced."""
        _, ballot = self._at(task, place)
        # The server may have started again, with other captions or another seed, under an open page.
        if ballot.id != ballot_id:
            raise StaleBallotError
        vote = Vote(self._rater, ballot, answer)
        with _casting:
            if seen is not None:
                earlier = _answer_shown(ballot, self._store.votes(task, self._rater))
                # The same answer comes twice if the reply to the first was lost.
                if earlier["version"] not in (seen, _answer_shown(ballot, [vote])["version"]):
                    raise AnsweredElsewhereError(earlier)
            self._store.add(vote)

    def _answered(self, task: Task) -> list[bool]:
        latest = standing(self._store.votes(task, self._rater))
        return [latest.keys() >= set(question.ballot.subjects) for question in self._in_order(task)]

    def _at(self, task: Task, place: int) -> tuple[Question, Ballot]:
        if place >= len(self._questions.get(task, ())):
            raise StaleBallotError
        question = self._in_order(task)[place]
        return question, question.ballot.shuffled(self._seed, self._rater)

    def _in_order(self, task: Task) -> list[Question]:
        """Raters who stop early then leave different pictures unseen."""
        questions = self._questions[task]
        return random.Random(digest([self._seed, self._rater, task])).sample(questions, len(questions))


def _answer_shown(ballot: Ballot, votes: Sequence[Vote]) -> dict[str, Any]:
    """What stands of one rater's votes on a ballot, with a version that changes whenever that does."""
    latest = standing(votes)
    earlier = {subject: latest[subject][0] for subject in ballot.subjects if subject in latest}
    scores = {text: vote.scores.get(text) for subject, vote in earlier.items() for text in subject.captions}
    chosen = {vote.chosen for vote in earlier.values()}
    shown = {
        "captions": [
            {"text": caption, "chosen": caption in chosen, "scores": scores.get(caption)}
            for caption in ballot.captions
        ],
        "reason": next((vote.answer.reason for vote in earlier.values()), ""),
    }
    return shown | {"version": digest(shown)[:16]}
