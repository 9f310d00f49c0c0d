"""The app over HTTP."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal
from urllib.parse import quote

import jinja2
from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wisecrack.app.album import Album, Entry, GoneError, Layout, Style
from wisecrack.app.desk import SAMPLES, Desk
from wisecrack.captioning.drawing import MOST_CHARACTERS, draw_caption, drawn_file, encoded
from wisecrack.data.formats import EXTENSIONS
from wisecrack.errors import WisecrackError
from wisecrack.paths import RESOURCES
from wisecrack.validation import first_fault
from wisecrack.voting.guard import Guard, refusal

PARTS = RESOURCES / "app"
MOST_UPLOAD_BYTES = 50_000_000
MOST_NOTE_CHARACTERS = 3000

CaptionText = Annotated[str, StringConstraints(max_length=MOST_CHARACTERS)]
Note = Annotated[str, StringConstraints(max_length=MOST_NOTE_CHARACTERS)]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Upload(Form):
    name: Annotated[str, StringConstraints(min_length=1, max_length=255)]


class PictureChanges(Form):
    """In each set of changes, what is left out stays as it is."""

    style: Style = "humor"
    layout: Layout = "below"
    context: Note = ""
    chosen: NonNegativeInt | None = None


class NotesChanges(Form):
    own: Note = ""


class LineChanges(Form):
    text: CaptionText = ""
    starred: bool = False


class Order(Form):
    style: Style


class Drawing(Form):
    text: CaptionText
    layout: Layout
    use: Literal["preview", "file", "clipboard"]


def build_app(album: Album, desk: Desk, secret: str | None) -> Starlette:
    page = jinja2.Template((PARTS / "page.html.j2").read_text(encoding="utf-8"), autoescape=True).render(
        samples=[path.name for path in SAMPLES],
        extensions=EXTENSIONS,
        most_bytes=MOST_UPLOAD_BYTES,
        most_note=MOST_NOTE_CHARACTERS,
        most_caption=MOST_CHARACTERS,
    )

    def shown(entry: Entry) -> dict[str, Any]:
        fields = entry.model_dump(exclude={"file", "added"})
        for style, notes in fields["notes"].items():
            takes = notes.pop("takes")
            notes["stage"] = desk.stages.get((entry.id, style))
            notes["has_changed"] = bool(takes) and entry.brief(style) not in takes
        return fields

    def state(request: Request) -> Response:
        # Read first, so that a change during this call is news at the next.
        if (version := album.version) == request.query_params.get("known"):
            return JSONResponse({"version": version})
        about = {name: getattr(desk, name) for name in ("is_warm", "steps", "runs_egrm", "recipients")}
        return JSONResponse({"version": version, "pictures": [*map(shown, album.newest_first())], **about})

    async def upload(request: Request) -> Response:
        given = Upload.model_validate(dict(request.query_params))
        picture, is_new = await run_in_threadpool(album.add, given.name, await request.body())
        if is_new:
            await run_in_threadpool(desk.ask, picture, "humor")
        return JSONResponse({"id": picture})

    def change(changes: Form, picture: str, style: Any = None, line: int | None = None) -> None:
        with album.changing(picture) as entry:
            if (style and style not in entry.notes) or (line is not None and line >= len(entry.captions)):
                raise WisecrackError("the picture has no such part")
            part = entry.notes[style] if style else entry if line is None else entry.captions[line]
            for name, value in changes.model_dump(exclude_unset=True).items():
                setattr(part, name, value)

    def draw(asked: Drawing, picture: str) -> Response:
        if asked.use == "file":
            name, content = drawn_file(album.original(picture), album[picture].name, asked.text, asked.layout)
            kind = "png" if name.endswith(".png") else "jpeg"
            return Response(content, headers={"File-Name": quote(name)}, media_type=f"image/{kind}")
        source, kind = album.smaller(picture, "preview"), "jpeg"
        if asked.use == "clipboard":  # which takes only PNG
            source, kind = album.original(picture), "png"
        image = draw_caption(source, asked.text, asked.layout)
        return Response(encoded(image, kind.upper()), media_type=f"image/{kind}")

    def thumbnail(request: Request) -> Response:
        return Response(
            album.smaller(request.path_params["picture"], "thumbnail").read_bytes(), media_type="image/jpeg"
        )

    def remove(request: Request) -> Response:
        album.remove(request.path_params["picture"])
        return JSONResponse({})

    one = "/api/pictures/{picture}"
    return Starlette(
        routes=[
            Route("/", lambda _: HTMLResponse(page)),
            Route("/page.css", lambda _: FileResponse(RESOURCES / "gallery" / "page.css")),
            Mount("/app", StaticFiles(directory=PARTS)),
            Mount("/samples", StaticFiles(directory=SAMPLES[0].parent)),
            Route("/api/state", state),
            Route("/api/pictures", upload, methods=["POST"]),
            Route(one, _taking(PictureChanges, change), methods=["PATCH"]),
            Route(one, remove, methods=["DELETE"]),
            Route(f"{one}/notes/{{style}}", _taking(NotesChanges, change), methods=["PATCH"]),
            Route(f"{one}/captions/{{line:int}}", _taking(LineChanges, change), methods=["PATCH"]),
            Route(
                f"{one}/captions",
                _taking(Order, lambda order, picture: desk.ask(picture, order.style)),
                methods=["POST"],
            ),
            Route(f"{one}/drawn", _taking(Drawing, draw), methods=["POST"]),
            Route(f"{one}/thumbnail", thumbnail),
        ],
        middleware=[Middleware(Guard, secret, "app", {"/api/pictures": MOST_UPLOAD_BYTES})],
        exception_handlers=dict.fromkeys(
            (WisecrackError, ValidationError, OSError, ClientDisconnect), _explain
        ),
    )


def _taking(
    form: type[Form], act: Callable[..., Response | None]
) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that calls `act` with the checked body and the parts of the path."""

    async def endpoint(request: Request) -> Response:
        given = form.model_validate_json(await request.body())
        return await run_in_threadpool(act, given, **request.path_params) or JSONResponse({})

    return endpoint


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, OSError):
        return refusal(503, f"the app cannot use its folder: {error.strerror or error}")
    return refusal(404 if isinstance(error, GoneError) else 422, first_fault(error)[-300:])
