"""The back end for a model that is asked through files: it has every reply, or else it stops the job."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from wisecrack.data.artifacts import ModelRecord
from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.models.cached import CachedModel
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hosted.answers import reply_to
from wisecrack.models.hosted.calls import CallBuilder
from wisecrack.models.hosted.canary import Canary, prove_bias
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.rounds import Rounds
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Example, LogitBias, Reply, Request


def open_folder(
    checkpoint: Checkpoint, server: Server, canary: Canary | None, cache: Path
) -> tuple[CachedModel, ModelRecord]:
    rounds = Rounds(checkpoint.name, checkpoint.revision, server, cache)
    rounds.collect()
    load = partial(FilesBackend, rounds, server, canary, checkpoint.revision)
    model = CachedModel([rounds.identity, checkpoint.revision, server.identity], load, cache)
    model.takes_trips = True
    return model, ModelRecord(rounds.model, checkpoint.revision)


class _UnansweredError(Exception):
    """The proof of a bias travels with the requests that it vouches for."""


class FilesBackend:
    def __init__(self, rounds: Rounds, server: Server, canary: Canary | None, revision: str) -> None:
        self._rounds, self._server, self._canary, self._revision = rounds, server, canary, revision

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        builder = CallBuilder(self._rounds.identity, self._server, bias, self._revision)
        calls = [builder.calls(request) for request in requests]
        asked = {call.key: call.request for own in calls for call in own}
        answers = {key: answer for key in asked if (answer := self._rounds.answer(key))}
        missing: dict[str, Callable[[], Fields]] = {
            key: partial(builder.body, request) for key, request in asked.items() if key not in answers
        }

        def ask_for_proof(body: Fields, _: Usage) -> Reply:
            key = digest([self._revision, body | {"seed": None}])
            if answer := self._rounds.answer(key):
                return answer
            missing[key] = body.copy
            raise _UnansweredError

        shapes = {(like.picture is not None, like.items > 0): like for like in asked.values() if builder.bias}
        for like in shapes.values():
            with suppress(_UnansweredError):
                prove_bias(self._rounds.identity, self._server, ask_for_proof, self._canary, like)
        if missing:
            raise self._rounds.request(missing)
        for index, own in enumerate(calls):
            yield index, [reply_to(call.request, answers[call.key]) for call in own]

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        raise WisecrackError(
            f"{self._rounds.model}: a model that is asked through files cannot score captions"
        )
