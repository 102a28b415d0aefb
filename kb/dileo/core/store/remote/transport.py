"""Sending a request with SPARQLWrapper: logins, redirects, deadlines, and errors in words."""

import ast
import base64
import contextlib
import contextvars
import functools
import http.client
import math
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterable, Iterator
from email.message import Message
from typing import Any, NamedTuple

from SPARQLWrapper import SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from dileo.model import limits
from dileo.model.errors import DileoError, ForbiddenError, LimitError, StoreError, TimeLimitError

LOGIN_ADVICE = "set DILEO_STORE_USER and DILEO_STORE_PASSWORD, or DILEO_STORE_TOKEN"
_PATIENCE_SECONDS = 3600
_destination = contextvars.ContextVar("destination", default="")


class DeadlockError(StoreError):
    """The server undid the request, to let another one through."""


class Refusal(NamedTuple):
    """Keeping the HTTPError itself would keep its callers' frames alive, in a cycle."""

    code: int
    reason: str
    headers: Message
    said: str

    @classmethod
    def of(cls, error: urllib.error.HTTPError, body: bytes) -> "Refusal":
        said = body.decode(errors="replace").strip().partition("\n")[0]
        return cls(error.code, error.reason, error.headers, said)


def login() -> tuple[str, str] | None:
    user = os.environ.get("DILEO_STORE_USER")
    return (user, os.environ.get("DILEO_STORE_PASSWORD", "")) if user else None


def send(wrapper: SPARQLWrapper, deadline: float | None) -> tuple[bytes, Message]:
    """The body and headers of the reply. `deadline` is in terms of time.monotonic()."""
    url = wrapper.endpoint
    wrapper.setTimeout(
        max(math.ceil(deadline - time.monotonic()), 1) if deadline else _PATIENCE_SECONDS
    )
    if bearer := _bearer():
        wrapper.addCustomHttpHeader("Authorization", bearer)
    with _connection(url), _open(wrapper) as response:
        return _read(response, deadline), response.headers


def upload(url: str, media_type: str, body: bytes | Iterable[bytes]) -> bool:
    """POST by the Graph Store protocol, which SPARQLWrapper lacks. False if `url` offers none.

    An empty request goes first, so that a large one is not sent only to be asked for a login.
    """
    refusal = _post(url, media_type, b"", _bearer())
    answer = authorization(url, refusal.headers) if refusal else None
    if refusal is None or answer:
        refusal = _post(url, media_type, body, answer or _bearer())
    if refusal and refusal.code not in (401, 403, 404, 405, 411, 413, 415):  # a proxy's, perhaps
        raise explained(url, refusal)
    return refusal is None


def _post(
    url: str, media_type: str, body: bytes | Iterable[bytes], login: str | None
) -> Refusal | None:
    headers = {"Content-Type": media_type, **({"Authorization": login} if login else {})}
    request = urllib.request.Request(url, body, headers, method="POST")
    with _connection(url):
        try:
            with urllib.request.urlopen(request, timeout=_PATIENCE_SECONDS):
                return None
        except urllib.error.HTTPError as error:
            return Refusal.of(error, error.read(2000))


def _bearer() -> str | None:
    token = os.environ.get("DILEO_STORE_TOKEN", "").strip()
    return f"Bearer {token}" if token else None


@contextlib.contextmanager
def _connection(url: str) -> Iterator[None]:
    _watch_for_redirects()
    previous = _destination.set(url)
    try:
        yield
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise TimeLimitError(f"{url} did not answer in time") from None
        told = getattr(cause, "strerror", None) or type(cause).__name__
        raise StoreError(f"the connection to {url} failed: {told}") from None
    finally:
        _destination.reset(previous)


def _open(wrapper: SPARQLWrapper, *, may_log_in: bool = True) -> Any:
    try:
        return wrapper.query().response
    except urllib.error.HTTPError as error:
        refusal = Refusal.of(error, error.read(2000))
    except SPARQLWrapperException as error:  # which has read the body into its message
        assert isinstance(error.__context__, urllib.error.HTTPError)
        said = ast.literal_eval(str(error).partition("Response:\n")[2] or "b''")
        refusal = Refusal.of(error.__context__, said)
    if may_log_in and (answer := authorization(wrapper.endpoint, refusal.headers)):
        wrapper.addCustomHttpHeader("Authorization", answer)
        return _open(wrapper, may_log_in=False)
    raise explained(wrapper.endpoint, refusal)


@functools.cache
def _watch_for_redirects() -> None:
    """Following one would turn an update into a GET, and pass the login on.

    SPARQLWrapper sends through the process's own opener, which is not ours to replace.
    """

    def refuse(event: str, details: tuple[Any, ...]) -> None:
        if event == "urllib.Request" and (url := _destination.get()) and details[0] != url:
            raise _moved(url, details[0])

    sys.addaudithook(refuse)


def authorization(url: str, headers: Message) -> str | None:
    """The answer to a challenge. SPARQLWrapper's digest login would serve the whole process."""
    if not (credentials := login()):
        return None
    challenges = (each.partition(" ") for each in headers.get_all("WWW-Authenticate", ()))
    offered = {scheme.lower(): details for scheme, _, details in challenges}
    if "digest" in offered:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, url, *credentials)
        fields = urllib.request.parse_keqv_list(urllib.request.parse_http_list(offered["digest"]))
        digest = urllib.request.HTTPDigestAuthHandler(passwords)
        return f"Digest {digest.get_authorization(urllib.request.Request(url, b''), fields)}"
    basic = base64.b64encode(":".join(credentials).encode()).decode()
    return f"Basic {basic}" if "basic" in offered else None


def _read(response: http.client.HTTPResponse, deadline: float | None) -> bytes:
    """A server may go on sending rows for ever, and the socket's timeout would not notice."""
    if deadline is None:
        return response.read()
    body = bytearray()
    while piece := response.read1(limits.MB):
        body += piece
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(body) > limits.QUERY_BYTES // 4:
            raise LimitError("the query needs too much memory")
    return bytes(body)


def explained(url: str, error: Refusal) -> DileoError:
    said = error.said
    if error.code in (401, 403) or "permission" in said.lower():
        return ForbiddenError(f"{url} refuses access; {LOGIN_ADVICE}")
    if 300 <= error.code < 400:
        return _moved(url, error.headers.get("Location"))
    if said.startswith("Virtuoso 40001"):
        return DeadlockError(f"{url} is too busy: {said[:300]}")
    if error.code in (404, 405, 415):
        return DileoError(f"{url} is no SPARQL endpoint; those mostly end in /query or /sparql")
    kind = StoreError if error.code in (502, 503, 504) else DileoError
    return kind(f"{url} answered {error.code}: {error.reason if said[:1] in '<' else said[:300]}")


def _moved(url: str, to: str | None) -> DileoError:
    return DileoError(f"{url} has moved to {to}; use that address")
