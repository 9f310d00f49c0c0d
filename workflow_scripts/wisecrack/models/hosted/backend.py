"""The back end for any server that speaks OpenAI's Chat Completions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.advice import with_advice
from wisecrack.models.hosted.answer_store import AnswerStore
from wisecrack.models.hosted.answers import reply_to
from wisecrack.models.hosted.batch_records import BatchRecords
from wisecrack.models.hosted.batches import Batches
from wisecrack.models.hosted.calls import Call, CallBuilder
from wisecrack.models.hosted.canary import Canary, prove_bias
from wisecrack.models.hosted.connection import Connection
from wisecrack.models.hosted.dialects import Concessions
from wisecrack.models.hosted.faults import RejectedError, ThinkingError
from wisecrack.models.hosted.ledger import Ledger
from wisecrack.models.hosted.meter import Meter
from wisecrack.models.hosted.parallel import in_parallel
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Example, LogitBias, Reply, Request


class HostedBackend:
    def __init__(
        self,
        model: str,
        server: Server,
        ledger: Ledger,
        cache: Path,
        step: str,
        canary: Canary | None,
        revision: str = "",
    ) -> None:
        self._model, self._server, self._canary, self._revision = model, server, canary, revision
        self._connection = Connection(server)
        self._answers = AnswerStore(cache, self._connection.key)
        self._meter = Meter(model, server, self._connection, ledger, step)
        records = BatchRecords(cache, [server.identity["url"], server.key_variable, model], ledger)
        half_price = server.model_copy(update={"batch": True})
        self._batches = Batches(model, step, half_price, self._connection, records, self._answers)
        self._proven_shapes: set[tuple[bool, bool]] = set()
        self._conceded = Concessions()

    def generate(self, requests: Sequence[Request], bias: LogitBias) -> Iterator[tuple[int, list[Reply]]]:
        builder = CallBuilder(self._model, self._server, bias, self._revision)
        calls = [builder.calls(request) for request in requests]
        askers: dict[Call, list[tuple[int, int]]] = defaultdict(list)
        for index, own in enumerate(calls):
            if not own:
                yield index, []
            for place, call in enumerate(own):
                askers[call].append((index, place))
        replies: dict[int, dict[int, Reply]] = defaultdict(dict)
        try:
            for call, answer in self._answer(builder, list(askers)):
                for index, place in askers[call]:
                    replies[index][place] = reply_to(call.request, answer)
                    if len(replies[index]) == len(calls[index]):
                        yield index, [reply for _, reply in sorted(replies.pop(index).items())]
        except WisecrackError as error:
            raise WisecrackError(f"{self._model}: {with_advice(error, self._model, self._server)}") from None

    def score(self, examples: Sequence[Example]) -> Iterator[tuple[int, list[float]]]:
        raise WisecrackError(f"{self._model}: a server cannot score captions")

    def _answer(self, builder: CallBuilder, calls: Sequence[Call]) -> Iterator[tuple[Call, Reply]]:
        def ask(call: Call) -> Reply:
            try:
                answer = self._ask(builder, call.request)
            except WisecrackError as fault:
                raise call.named_in(fault) from None
            return self._answers.write(call.key, answer)

        self._connection.stopping.clear()
        if not self._server.batch:
            self._batches.collect_earlier(calls)
        missing = []
        for call in calls:
            if answer := self._answers.read(call.key):
                yield call, answer
            else:
                missing.append(call)
        if not missing:
            return
        if any(call.request.picture for call in missing):
            self._connection.require_vision(self._model)
        if builder.bias:
            self._prove_bias(missing)
        if self._server.batch:
            yield from self._batches.answer(builder, missing)
        else:
            yield from in_parallel(ask, missing, self._server.concurrency, self._connection.stopping)

    def _ask(self, builder: CallBuilder, request: Request) -> Reply:
        conceded = self._conceded
        while True:
            try:
                answer = self._meter.ask(
                    builder.body(request, conceded), builder.worst_case(request, conceded)
                )
            except (RejectedError, ThinkingError) as fault:
                if not (
                    self._server.thinks_least and (more := conceded.after(str(fault), self._server.dialect))
                ):
                    raise
                conceded = self._conceded = more
            else:
                return answer

    def _prove_bias(self, calls: Sequence[Call]) -> None:
        for request in (call.request for call in calls):
            shape = request.picture is not None, request.items > 0
            if shape not in self._proven_shapes:
                prove_bias(self._model, self._server, self._meter.ask, self._canary, request)
                self._proven_shapes.add(shape)
