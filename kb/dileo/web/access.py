"""Who may read and write: tokens, and the checks that keep other sites out."""

import base64
import binascii
import functools
import hmac
from collections.abc import Mapping

from starlette.datastructures import URL, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dileo.model import limits
from dileo.model.addresses import is_loopback
from dileo.model.errors import DileoError
from dileo.study import Study
from dileo.web.permissions import User, Who, required
from dileo.web.workbench.error_page import error_page

_PROTOCOLS = ("/sparql", "/store")
_SAFE_METHODS = ("GET", "HEAD")
_TOO_LARGE = f"the request is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB"
_OWNER_ONLY = "only the study's owner can do this, not a coder"
_WHILE_BLIND = "this shows other people's work, so it is closed until the owner lifts blindness"
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-", "true-client-ip")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def require_writer(request: Request) -> User:
    user: User = request.state.user
    if not user.may_write:
        raise _needs_token(request, "writing")
    return user


def refusal_response(request: Request, refusal: HTTPException) -> Response:
    """Text for a program, and a page for a person."""
    if request.scope["path"] in _PROTOCOLS:
        return PlainTextResponse(refusal.detail, refusal.status_code, refusal.headers)
    return error_page(request, refusal.status_code, refusal.detail, refusal.headers)


def _needs_token(request: Request, what: str) -> HTTPException:
    message = f"{what} needs a token; open your link to this study"
    # Some clients send a login only when challenged. A browser would show its password box.
    is_program = request.scope["path"] in _PROTOCOLS and "sec-fetch-site" not in request.headers
    schemes = ("Basic", "Bearer") if is_program else ("Bearer",)
    challenge = ", ".join(f'{scheme} realm="dileo"' for scheme in schemes)
    return HTTPException(401, message, {"WWW-Authenticate": challenge})


class Gate:
    """Every request passes here, and is given its user and the study as they may see it."""

    def __init__(self, app: ASGIApp, study: Study, loopback: bool) -> None:
        self._app, self._study, self._loopback = app, study, loopback
        self._seen_by = functools.cache(study.seen_by)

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
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if "user" in scope.get("state", ()):  # the next person here may be another
                    headers.setdefault("Cache-Control", "private, no-cache")
            await send(message)

        try:
            app = self._admit(Request(scope)) or self._app
        except HTTPException as refusal:
            app = refusal_response(Request(scope), refusal)
        except DileoError as error:
            app = refusal_response(Request(scope), HTTPException(503, str(error)))
        await app(scope, limited, guarded)

    def _admit(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        self._check_origin(request, headers)
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limits.UPLOAD_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        if (who := required(request.app.routes, request.scope)) is Who.ANYONE:
            return None
        # Browsers share cookies among ports, so each server needs a name of its own.
        cookie = f"dileo-{(request.scope.get('server') or ('', 0))[1]}"
        linked = request.query_params.get("token")
        user = self._user(linked or _authorization(headers) or request.cookies.get(cookie, ""))
        request.state.user = user
        if linked and request.method == "GET" and path not in _PROTOCOLS:
            if not user.may_write:
                raise HTTPException(401, "this link has been ended; ask the study's owner for one")
            query = request.url.remove_query_params("token").query
            response = RedirectResponse(URL(path="/" + path.lstrip("/\\"), query=query), 303)
            secure = headers.get("x-forwarded-proto") == "https"
            response.set_cookie(cookie, linked, httponly=True, samesite="lax", secure=secure)
            return response
        is_local = self._loopback and not _is_proxied(request)
        if not user.may_write and (not is_local or self._study.team.is_private()):
            raise _needs_token(request, "reading")
        if request.method not in _SAFE_METHODS and path != "/sparql":  # a query may be posted
            require_writer(request)
        if not user.may_use(who):
            closed = who is Who.UNBLINDED
            raise HTTPException(403, _WHILE_BLIND if closed else _OWNER_ONLY)
        request.state.study = self._seen_by(user.coder) if user.blind else self._study
        return None

    def _user(self, given: str) -> User:
        team = self._study.team
        for coder, token in ((None, team.owner_token()), *team.tokens().items()):
            if hmac.compare_digest(given.encode(), token.encode()):
                return User(coder, may_write=True, blind=bool(coder) and team.is_blind())
        return User()

    def _check_origin(self, request: Request, headers: Mapping[str, str]) -> None:
        host = headers.get("host", "")
        name = host.rpartition("]")[0].lstrip("[") or host.partition(":")[0]
        # Another site can point its own name at this machine, and would then be "same-origin".
        if self._loopback and not is_loopback(name) and not _is_proxied(request):
            raise HTTPException(403, "this server answers only to localhost, or through a proxy")
        origin, own = headers.get("origin"), (host, headers.get("x-forwarded-host", host))
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        followed_link = (
            request.method == "GET"
            and headers.get("sec-fetch-dest") == "document"
            and request.scope["path"] not in _PROTOCOLS
        )
        if (origin and origin.partition("://")[2] not in own) or (foreign and not followed_link):
            raise HTTPException(403, "requests from other sites are refused")


def _is_proxied(request: Request) -> bool:
    """Unless it is told otherwise, nginx adds no header, but speaks HTTP/1.0."""
    relayed = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    return relayed or request.scope["http_version"] == "1.0"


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
