"""Who may read and write: tokens, and the checks that keep other sites out."""

import base64
import binascii
import hmac
import ipaddress
import secrets
from collections.abc import Iterable, Mapping

from starlette.datastructures import URL, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dileo.model import limits
from dileo.web.permissions import User, Who, required

_PROTOCOLS = ("/sparql", "/store")
_SAFE_METHODS = ("GET", "HEAD")
_TOO_LARGE = f"the request is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Tokens:
    """A coder's token follows from the owner's, so fixing that one keeps all links working."""

    def __init__(self, owner: str | None = None, coders: Iterable[str] = ()) -> None:
        self.owner = owner or secrets.token_urlsafe(24)
        self.coders = {
            name: hmac.new(self.owner.encode(), name.encode(), "sha256").hexdigest()[:32]
            for name in coders
        }

    def user(self, given: str) -> User:
        for coder, token in ((None, self.owner), *self.coders.items()):
            if hmac.compare_digest(given.encode(), token.encode()):
                return User(coder, may_write=True, blind=bool(coder))
        return User()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_writer(request: Request) -> User:
    user: User = request.state.user
    if not user.may_write:
        raise _needs_token(request, "writing")
    return user


def _needs_token(request: Request, what: str) -> HTTPException:
    message = f"{what} needs a token; open the link that `dileo serve` printed"
    # Some clients send a login only when challenged. A browser would show its password box.
    is_program = request.scope["path"] in _PROTOCOLS and "sec-fetch-site" not in request.headers
    schemes = ("Basic", "Bearer") if is_program else ("Bearer",)
    challenge = ", ".join(f'{scheme} realm="dileo"' for scheme in schemes)
    return HTTPException(401, message, {"WWW-Authenticate": challenge})


class Gate:
    """Middleware that every request passes. `open_reads` is for a server on loopback only."""

    def __init__(self, app: ASGIApp, tokens: Tokens, open_reads: bool) -> None:
        self._app, self._tokens, self._open_reads = app, tokens, open_reads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.UPLOAD_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            app = self._admit(Request(scope)) or self._app
        except HTTPException as refusal:
            app = PlainTextResponse(refusal.detail, refusal.status_code, refusal.headers)
        await app(scope, limited, guarded)

    def _admit(self, request: Request) -> Response | None:
        headers = request.headers
        self._check_origin(request, headers)
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limits.UPLOAD_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        # Browsers share cookies among ports, so each server needs a name of its own.
        cookie = f"dileo-{(request.scope.get('server') or ('', 0))[1]}"
        linked, path = request.query_params.get("token"), request.scope["path"]
        token = linked or _authorization(headers) or request.cookies.get(cookie, "")
        user = request.state.user = self._tokens.user(token)
        request.state.study = request.app.state.study
        who = required(request.app.routes, request.scope)
        if who is not Who.ANYONE and not user.may_write and not self._open_reads:
            raise _needs_token(request, "reading")
        if not user.may_use(who):
            raise HTTPException(403, "only the study's owner can do this, not a coder")
        if request.method not in _SAFE_METHODS and path != "/sparql":  # a query may be posted
            require_writer(request)
        if linked and request.method == "GET" and path not in _PROTOCOLS:
            if not user.may_write:
                raise HTTPException(401, "this link is out of date; `dileo serve` prints a new one")
            query = request.url.remove_query_params("token").query
            response = RedirectResponse(URL(path="/" + path.lstrip("/\\"), query=query), 303)
            response.set_cookie(cookie, linked, httponly=True, samesite="lax")
            return response
        return None

    def _check_origin(self, request: Request, headers: Mapping[str, str]) -> None:
        host = headers.get("host", "")
        name = host.rpartition("]")[0].lstrip("[") or host.partition(":")[0]
        # Another site can point its own name at this machine, and would then be "same-origin".
        if self._open_reads and not is_loopback(name):
            raise HTTPException(403, "this server answers only to localhost")
        origin = headers.get("origin")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        followed_link = (
            request.method == "GET"
            and headers.get("sec-fetch-dest") == "document"
            and request.scope["path"] not in _PROTOCOLS
        )
        if (origin and origin.partition("://")[2] != host) or (foreign and not followed_link):
            raise HTTPException(403, "requests from other sites are refused")


def _authorization(headers: Mapping[str, str]) -> str:
    """A bearer token; or for clients that know only logins, the password."""
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return credentials.strip()
    try:
        name, _, password = base64.b64decode(credentials).decode().partition(":")
    except (binascii.Error, ValueError):
        return ""
    return password or name
