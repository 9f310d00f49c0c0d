"""Who may reach the rating pages and the app, and what a browser may do with them."""

import ipaddress
import secrets
from collections.abc import Mapping
from pathlib import Path

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from wisecrack.data.atomic import replacing
from wisecrack.errors import WisecrackError

MAX_BODY_BYTES = 64 * 1024
SHORTEST_SECRET = 20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def kept_secret(path: Path) -> str:
    """Made once and kept, so that raters' links outlive the server."""
    if not path.exists():
        with replacing(path) as draft:
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(24), encoding="ascii")
    secret = path.read_text(encoding="ascii", errors="replace").strip()
    if len(secret) < SHORTEST_SECRET or not secret.isascii():
        raise WisecrackError(f"{path} does not hold a usable secret; delete it to get a new one")
    return secret


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


class Guard(BaseHTTPMiddleware):
    """With a secret, the API needs it. Without, only this machine's own page is answered."""

    def __init__(
        self, app: ASGIApp, secret: str | None, name: str = "study", uploads: Mapping[str, int] | None = None
    ) -> None:
        """`uploads` has the most bytes for each path that takes more than a form's worth."""
        super().__init__(app)
        self._secret, self._name, self._uploads = secret, name, uploads or {}

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        most = self._uploads.get(request.scope["path"], MAX_BODY_BYTES)
        response = self._stranger(request) or _oversized(request, most) or await call_next(request)
        response.headers.update(HEADERS)
        return response

    def _stranger(self, request: Request) -> Response | None:
        if self._secret is not None:
            # The link has the secret after its #, which browsers do not send, so no address holds it.
            given = request.headers.get("authorization", "").removeprefix("Bearer ")
            needs_secret = request.scope["path"].startswith("/api/")
            if needs_secret and not secrets.compare_digest(given.encode(), self._secret.encode()):
                return refusal(403, f"this {self._name} needs its whole link, with the part after the #")
            return None
        # Another site can point its own name at this machine, or send requests from its own page.
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not is_loopback(name) or request.headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, f"this {self._name} answers only its own page, on localhost")
        return None


def _oversized(request: Request, most: int) -> Response | None:
    declared = int(request.headers.get("content-length", 0))
    if "transfer-encoding" in request.headers or declared > most:
        return refusal(413, f"a request must state its length, which is at most {most} bytes")
    return None
