"""The reply cache: a model that is asked only what it was never asked before."""

import dataclasses
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from wisecrack.data.store import Store, digest
from wisecrack.models.interface import Example, LogitBias, Model, Reply, Request, content_of
from wisecrack.progress import progress

Question = TypeVar("Question", Request, Example)
log = logging.getLogger(__name__)


class CachedModel:
    """Stores each result as it arrives, and loads the model only if one is missing."""

    def __init__(self, identity: Any, load: Callable[[], Model], cache: Path) -> None:
        self._identity = digest(identity)
        self._load = load
        self._store = Store(cache, "replies")

    @cached_property
    def _model(self) -> Model:
        return self._load()

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[list[Reply]]:
        def ask(missing: Sequence[Request]) -> Iterator[Any]:
            for replies in self._model.generate(missing, bias):
                yield [dataclasses.asdict(reply) for reply in replies]

        for stored in self._answer(requests, ask, digest(sorted(bias.items()))):
            yield [Reply(**reply) for reply in stored]

    def score(self, examples: Sequence[Example]) -> Iterator[list[float]]:
        yield from self._answer(examples, lambda missing: self._model.score(missing), "score")

    def _answer(
        self, questions: Sequence[Question], ask: Callable[[Sequence[Question]], Iterable[Any]], manner: str
    ) -> list[Any]:
        keys = [digest([self._identity, manner, content_of(question)]) for question in questions]
        results = {key: self._store.read_json(key) for key in keys}
        missing = {key: q for key, q in zip(keys, questions, strict=True) if results[key] is None}
        log.debug("%d requests, %d of them new", len(results), len(missing))
        if missing:
            arriving = progress(ask(list(missing.values())), total=len(missing))
            for key, result in zip(missing, arriving, strict=True):
                self._store.write_json(key, result)
                results[key] = result
        return [results[key] for key in keys]
