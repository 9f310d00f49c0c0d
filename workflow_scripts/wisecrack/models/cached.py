"""The reply cache: a model that is asked only what it was never asked before."""

import dataclasses
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from wisecrack.data.store import Store, digest
from wisecrack.models.interface import Backend, Example, LogitBias, Reply, Request, content_of
from wisecrack.progress import progress

Question = TypeVar("Question", Request, Example)
log = logging.getLogger(__name__)


class CachedModel:
    """Stores each result as it arrives, and loads its back end only if one is missing."""

    def __init__(self, identity: Any, load: Callable[[], Backend], cache: Path) -> None:
        self._identity = digest(identity)
        self._load = load
        self._store = Store(cache, "replies")

    @cached_property
    def _backend(self) -> Backend:
        return self._load()

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> list[list[Reply]]:
        def ask(missing: Sequence[Request]) -> Iterator[tuple[int, Any]]:
            for index, replies in self._backend.generate(missing, bias):
                yield index, [dataclasses.asdict(reply) for reply in replies]

        stored = self._answer(requests, ask, digest(sorted(bias.items())), _are_replies)
        return [[Reply(**reply) for reply in replies] for replies in stored]

    def score(self, examples: Sequence[Example]) -> list[list[float]]:
        return self._answer(examples, lambda missing: self._backend.score(missing), "score", _are_scores)

    def _answer(
        self,
        questions: Sequence[Question],
        ask: Callable[[Sequence[Question]], Iterable[tuple[int, Any]]],
        manner: str,
        answers: Callable[[Question, Any], bool],
    ) -> list[Any]:
        keys = [digest([self._identity, manner, content_of(question)]) for question in questions]
        distinct = dict(zip(keys, questions, strict=True))
        results = {key: self._store.read_json(key, partial(answers, distinct[key])) for key in distinct}
        if missing := [key for key in distinct if results[key] is None]:
            log.debug("asking the model %d of %d requests", len(missing), len(distinct))
            for index, result in progress(ask([distinct[key] for key in missing]), len(missing)):
                self._store.write_json(missing[index], result)
                results[missing[index]] = result
        return [results[key] for key in keys]


def is_reply(stored: Any) -> bool:
    fields = {field.name for field in dataclasses.fields(Reply)}
    return isinstance(stored, dict) and stored.keys() == fields and isinstance(stored["text"], str)


def _are_replies(request: Request, stored: Any) -> bool:
    return isinstance(stored, list) and [*map(is_reply, stored)] == [True] * len(request.prompts)


def _are_scores(example: Example, stored: Any) -> bool:
    return isinstance(stored, list) and [*map(type, stored)] == [float] * len(example.answers)
