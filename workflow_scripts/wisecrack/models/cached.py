"""The reply cache: a model that is asked only what it was never asked before."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from wisecrack.data.memo import read_or_compute
from wisecrack.data.store import Store, digest, file_digest
from wisecrack.errors import WisecrackError
from wisecrack.kept import kept
from wisecrack.models.adapter_files import checked_digests
from wisecrack.models.checkpoints import Checkpoint, sees_pictures
from wisecrack.models.interface import Backend, Example, LogitBias, Precision, Reply, Request, content_of
from wisecrack.models.thinking import is_empty
from wisecrack.models.versions import versioned

log = logging.getLogger(__name__)


class CachedModel:
    """Stores each result as it arrives, with its question, and loads its back end only if one is missing."""

    takes_trips = False  # the user has to carry each round of requests to the model

    def __init__(
        self, identity: Any, load: Callable[[], Backend], cache: Path, local: Checkpoint | None = None
    ) -> None:
        """Without `local` the model is a server's."""
        self._identity = digest(identity)
        self._load = load
        self._store = Store(cache, "replies")
        self._local = local

    @cached_property
    def _backend(self) -> Backend:
        return self._load()

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> list[list[Reply]]:
        def ask(missing: Sequence[Request]) -> Iterator[tuple[int, Any]]:
            for index, replies in self._backend.generate(missing, bias):
                yield index, [asdict(reply) for reply in replies]

        def is_worth_keeping(replies: list[Any]) -> bool:
            """A server that says nothing may be mended. A local model would only say nothing again."""
            return bool(self._local) or not all(is_empty(Reply(**reply)) for reply in replies)

        stored = self._answer(requests, ask, digest(sorted(bias.items())), is_worth_keeping)
        return [[Reply(**reply) for reply in replies] for replies in stored]

    def score(self, examples: Sequence[Example]) -> list[list[float]]:
        return self._answer(examples, lambda missing: self._backend.score(missing), "score", lambda _: True)

    def _answer[Question: (Request, Example)](
        self,
        questions: Sequence[Question],
        ask: Callable[[Sequence[Question]], Iterable[tuple[int, Any]]],
        manner: str,
        is_worth_keeping: Callable[[list[Any]], bool],
    ) -> list[Any]:
        questions = [as_understood(question, self._local) for question in questions]

        def asked(question: Question) -> list[Any]:
            return [self._identity, manner, content_of(question, is_local=bool(self._local))]

        def read(key: str, _: Question) -> Any:
            result = self._store.read_json(key)
            # A bare list was stored before entries held their question.
            if isinstance(result, dict):
                result = result.get("result") if digest(result.get("asked")) == key else None
            return result if isinstance(result, list) and is_worth_keeping(result) else None

        def compute(missing: list[Question]) -> Iterable[tuple[int, Any]]:
            log.debug("asking the model %d of %d requests", len(missing), len(questions))
            return self._local.verified(ask(missing)) if self._local else ask(missing)

        def write(key: str, question: Question, result: Any) -> None:
            if is_worth_keeping(result):
                self._store.write_json(key, {"asked": asked(question), "result": result})

        return read_or_compute(questions, lambda question: digest(asked(question)), read, compute, write)


def as_understood[Question: (Request, Example)](question: Question, local: Checkpoint | None) -> Question:
    """To a server or a model that sees, every prompt is a chat, so saying so must not change a key."""
    if question.as_chat and (not local or sees_pictures(local)):
        return replace(question, as_chat=False)
    return question


def cached_local_model(
    checkpoint: Checkpoint,
    precision: Precision,
    cache: Path,
    adapter: Path | None = None,
    head: Path | None = None,
) -> CachedModel:
    """With a chooser's `head`, its scores are predicted ratings."""
    digests = checked_digests(adapter, cache) if adapter else []

    def load() -> Backend:
        # torch takes seconds to import, and a job whose replies are all cached never needs it.
        from wisecrack.models.backends import load_backend

        backend = load_backend(checkpoint, precision, cache, adapter, head)
        if adapter and checked_digests(adapter, cache) != digests:
            raise WisecrackError(f"the adapter in {adapter} changed during the run; run again")
        return backend

    identity = [versioned(checkpoint.revision, "pictures", "writing"), precision, *digests]
    identity += [file_digest(head)] if head else []
    return kept([identity, checkpoint, cache], lambda: CachedModel(identity, load, cache, checkpoint))
