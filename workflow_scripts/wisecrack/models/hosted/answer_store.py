"""Each call's answer, kept from the moment that it arrives.

The reply cache keeps whole requests. This keeps their parts, so that a stop between them wastes none.
An empty answer is not kept: it tells of a fault of the server, which may be mended by the next run.
"""

from dataclasses import replace
from pathlib import Path

from wisecrack.data.store import Store
from wisecrack.models.interface import Reply
from wisecrack.models.thinking import is_empty

# A shorter key is a placeholder such as "none", which a reply may hold as a word.
SHORTEST_SECRET = 12


class AnswerStore:
    def __init__(self, cache: Path, secret: str | None) -> None:
        self._store = Store(cache, "answers", durable=True)  # each may have cost money
        self._secret = secret if secret and len(secret) >= SHORTEST_SECRET else None

    def read(self, key: str) -> Reply | None:
        fields = self._store.read_json(key)
        return None if not fields or is_empty(answer := Reply(**fields)) else answer

    def write(self, key: str, answer: Reply) -> Reply:
        if self._secret:
            answer = replace(answer, text=answer.text.replace(self._secret, "[key]"))
        if not is_empty(answer):
            self._store.write_json(key, vars(answer))
        return answer
