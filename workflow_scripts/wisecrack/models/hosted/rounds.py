"""A folder in which each requests-N.jsonl is answered, by any engine, with a replies-N.jsonl."""

import json
import logging
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from wisecrack.data.atomic import replacing
from wisecrack.data.folders import file_stamp
from wisecrack.data.store import Store
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.batch_files import ENDPOINT, OutputLine
from wisecrack.models.hosted.dialects import Fields
from wisecrack.models.hosted.faults import quoted
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Reply

UNNAMED = "files:"  # a source that names a folder, whatever model answers in it
PROBLEMS_SHOWN = 3

_ID = re.compile(rb'"custom_id": ?"(\w+)"')
log = logging.getLogger(__name__)


class Rounds:
    """All the jobs of a run add to one round: the first that has no replies yet."""

    def __init__(self, source: str, revision: str, server: Server, cache: Path) -> None:
        assert server.folder
        self._folder, self._server, self._revision = server.folder.expanduser().resolve(), server, revision
        self._is_named = not source.startswith(UNNAMED)
        self.identity = source if self._is_named else f"{UNNAMED}{self._folder}"
        # Empty answers are kept too. Asking for one again would never let the run go on.
        self._answers = Store(cache, "answers")
        self._notes = Store(cache, "rounds")

    @property
    def model(self) -> str:
        """As the user names it, or else as the replies do."""
        return self._notes.read_json([self.identity, self._revision]) or self.identity

    def answer(self, key: str) -> Reply | None:
        fields = self._answers.read_json(key)
        return fields and Reply(**fields)

    def collect(self) -> None:
        """Keep the answers in each file of replies that is new or has changed."""
        with self._lock():
            for number in self._answered():
                replies = self._file("replies", number)
                if self._notes.read_json(str(replies)) != (stamp := file_stamp(replies)):
                    self._report(number, list(self._read(number)))
                    self._notes.write_json(str(self._folder), self._open_round() - 1)
                    self._drop_answered()
                    self._notes.write_json(str(replies), stamp)

    def request(self, bodies: Mapping[str, Callable[[], Fields]]) -> WisecrackError:
        """Add these to the open round. The words are the same for every job, so a run says them once."""
        with self._lock():
            number = self._open_round()
            requests = self._file("requests", number)
            with requests.open("a+b") as file:
                file.truncate(sum(map(len, _whole_lines(requests))))  # a killed job may have left half a line
                written = _ids(requests)
                for key in (key for key in bodies if key not in written):
                    body = bodies[key]()
                    if not self._is_named:
                        del body["model"]  # vLLM then takes the one that it has loaded
                    line = {"custom_id": key, "method": "POST", "url": ENDPOINT, "body": body}
                    file.write(json.dumps(line).encode() + b"\n")
            self._warn(number - 1)
        model = "MODEL" if self.model.startswith(UNNAMED) else self.model
        files = ["-i", str(requests), "-o", str(self._file("replies", number))]
        command = shlex.join(["vllm", "run-batch", *files, "--model", model])
        return WisecrackError(f"round {number} awaits its replies. Make them, then run this again: {command}")

    def _read(self, number: int) -> Iterator[str]:
        """Yields what is wrong."""
        requests = self._file("requests", number)
        asked, seen = _ids(requests), set[str]()
        with self._file("replies", number).open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for place, text in enumerate(file, 1):
                try:
                    if text.strip():
                        line = OutputLine.model_validate_json(text)
                        if line.custom_id in seen:
                            raise WisecrackError("it repeats an earlier line's custom_id")
                        if asked and line.custom_id not in asked:
                            raise WisecrackError(f"its custom_id is not in {requests.name}")
                        seen.add(line.custom_id)
                        self._keep(line)
                except ValidationError:
                    yield f"line {place}: it is damaged"
                except WisecrackError as fault:
                    yield f"line {place}: {fault}"
        for key, place in asked.items():
            if key not in seen and not self.answer(key):
                yield f"no reply to line {place} of {requests.name}"

    def _keep(self, line: OutputLine) -> None:
        if line.status != 200:
            # vLLM puts its words beside the response, and OpenAI in it.
            line = line.model_copy(update={"body": line.body or line.error})
        answer = line.answer(self._server, None)
        if not self._is_named and line.status == 200 and (said := line.body.get("model")):
            name = quoted(said, None)
            if self.model == self.identity:
                self._notes.write_json([self.identity, self._revision], name)
            elif name != self.model:
                raise WisecrackError(f"it is by {name}, but this folder is for {self.model}; use another")
        if not self.answer(line.custom_id):
            self._answers.write_json(line.custom_id, vars(answer))

    def _drop_answered(self) -> None:
        """A file that was mended, or was still being written, may answer what the open round asks again."""
        requests = self._file("requests", self._open_round())
        keys = _ids(requests)
        wanted = {place for key, place in keys.items() if not self.answer(key)}
        if not wanted:
            requests.unlink(missing_ok=True)
        elif len(wanted) < len(keys):
            with replacing(requests) as draft, draft.open("wb") as file:
                lines = enumerate(_whole_lines(requests), 1)
                file.writelines(line for place, line in lines if place in wanted)

    def _report(self, number: int, problems: list[str]) -> None:
        path = self._file("problems", number, ".txt")
        path.unlink(missing_ok=True)
        if problems:
            path.write_text("".join(f"{problem}\n" for problem in problems), encoding="utf-8")
        self._warn(number)

    def _warn(self, number: int) -> None:
        if (path := self._file("problems", number, ".txt")).exists():
            problems = path.read_text(encoding="utf-8").splitlines()
            rest = len(problems) - PROBLEMS_SHOWN
            shown = problems[:PROBLEMS_SHOWN] + [f"and {rest} more, in {path.name}"] * (rest > 0)
            log.warning("%s: %s", self._file("replies", number), "; ".join(shown))

    def _answered(self) -> list[int]:
        names = (re.fullmatch(r"replies-([1-9]\d*)\.jsonl", path.name) for path in self._folder.iterdir())
        return sorted(int(name[1]) for name in names if name)

    def _open_round(self) -> int:
        last_read: int = self._notes.read_json(str(self._folder)) or 0  # its files may have been deleted
        return max([last_read, *self._answered()]) + 1

    def _file(self, kind: str, number: int, suffix: str = ".jsonl") -> Path:
        return self._folder / f"{kind}-{number}{suffix}"

    def _lock(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / ".lock")


def _whole_lines(path: Path) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


def _ids(requests: Path) -> dict[str, int]:
    """Each with the number of its line."""
    found = enumerate(map(_ID.search, _whole_lines(requests)), 1)
    return {match[1].decode(): place for place, match in found if match}
