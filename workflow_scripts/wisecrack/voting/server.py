"""The rating pages over HTTP."""

import logging
import re
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import jinja2
import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.validation import first_fault
from wisecrack.voting import tasks
from wisecrack.voting.ballots import Answer
from wisecrack.voting.guard import Guard, refusal
from wisecrack.voting.questions import Question
from wisecrack.voting.rater_session import AnsweredElsewhereError, RaterSession, StaleBallotError
from wisecrack.voting.vote_store import VoteStore, VoteStoreError

log = logging.getLogger(__name__)

PARTS = RESOURCES / "voting"
FILES = [
    *(RESOURCES / "gallery" / name for name in ("page.css", "storage.js")),
    *(PARTS / name for name in ("vote.css", "vote.js", "ballot.js", "rater.js", "screen.js")),
]
_CODE = re.compile(r"[a-z0-9]{12}")


def build_app(
    questions: Mapping[tasks.Task, Sequence[Question]], store: VoteStore, seed: int, secret: str | None
) -> Starlette:
    template = jinja2.Template((PARTS / "page.html.j2").read_text(encoding="utf-8"), autoescape=True)
    page = template.render(tasks=tasks)

    def session(request: Request) -> RaterSession:
        # Another site's page cannot add a header without leave, which is never given.
        code = request.headers.get("rater", "")
        if not _CODE.fullmatch(code):
            raise WisecrackError("a rater's code has 12 letters and digits")
        return RaterSession(questions, store, seed, code)

    def list_tasks(request: Request) -> Response:
        return JSONResponse(session(request).tasks())

    def show(request: Request) -> Response:
        return JSONResponse(session(request).question(**request.path_params))

    async def cast(request: Request) -> Response:
        answer = Answer.model_validate_json(await request.body())
        seen = request.headers.get("if-match", "").strip('"') or None
        await run_in_threadpool(session(request).cast, **request.path_params, answer=answer, seen=seen)
        return JSONResponse({"stored": True})

    return Starlette(
        routes=[
            Route("/", lambda _: HTMLResponse(page)),
            *map(_file_route, FILES),
            Route("/api/tasks", list_tasks),
            Route("/api/{task}/{place:int}", show),
            Route("/api/{task}/{place:int}/{ballot_id}", cast, methods=["POST"]),
        ],
        middleware=[Middleware(Guard, secret)],
        exception_handlers=dict.fromkeys((WisecrackError, ValidationError, ClientDisconnect), _explain),
    )


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise WisecrackError(f"cannot listen on {host}, port {port}: {error.strerror}") from error


def serve(app: Starlette, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, ws="none")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _file_route(path: Path) -> Route:
    return Route(f"/{path.name}", lambda _: FileResponse(path))


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, VoteStoreError):
        log.error("Error: %s", error)
        return refusal(503, "the study cannot use its storage; please tell whoever runs it")
    if isinstance(error, AnsweredElsewhereError):
        return JSONResponse({"error": str(error), "earlier": error.earlier}, 412)
    return refusal(409 if isinstance(error, StaleBallotError) else 422, first_fault(error))
