"""The files of the Batch API: a line for each call going in, and a line for each answer coming out."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, Any, Final

from pydantic import AliasPath, BaseModel, Field

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.answers import REFUSED, answer_in, completion_in, usage_in
from wisecrack.models.hosted.calls import Call, CallBuilder
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.faults import BlockedError, LostAnswerError, RetryableError, fault_of, quoted
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply

MOST_CALLS = 50_000
FULL_BYTES = 150_000_000  # the limit is 200 MB, and one more line may follow
ENDPOINT: Final = "/v1/chat/completions"


def input_files(builder: CallBuilder, calls: Sequence[Call]) -> Iterator[tuple[IO[bytes], dict[str, Usage]]]:
    """Temporary files within the API's limits, each with the worst case of every call in it."""
    waiting = iter(calls)
    while True:
        with tempfile.TemporaryFile() as file:
            held: dict[str, Usage] = {}
            for call in waiting:
                line = {"custom_id": call.key, "method": "POST", "url": ENDPOINT}
                file.write(json.dumps(line | {"body": builder.body(call.request)}).encode() + b"\n")
                held[call.key] = builder.worst_case(call.request)
                if len(held) == MOST_CALLS or file.tell() >= FULL_BYTES:
                    break
            if not held:
                return
            yield file, held


class OutputLine(BaseModel):
    custom_id: str
    status: int | None = Field(default=None, validation_alias=AliasPath("response", "status_code"))
    body: Any = Field(default=None, validation_alias=AliasPath("response", "body"))
    error: Any = None

    def usage(self, server: Server, worst: Usage) -> Usage:
        if self.status != 200:
            return Usage()
        try:
            return usage_in(completion_in(self.body, None), server) or worst
        except WisecrackError as fault:
            return worst if isinstance(fault, LostAnswerError) else Usage()

    def answer(self, server: Server, key: str | None) -> Reply:
        """Raises the fault that the same call would have met outside a batch."""
        if self.status is None:
            raise RetryableError(quoted(self.error, key))  # the batch ended before this call's turn
        try:
            if self.status != 200:
                raise fault_of(self.status, self.body, {}, key)
            return answer_in(completion_in(self.body, key), server, key)
        except BlockedError:
            return REFUSED
