"""Requests to a SPARQL server."""

import http.client
import json
import os
import urllib.error
import urllib.request
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from SPARQLWrapper import JSON, POST, SPARQLWrapper

from dileo.errors import DileoError, ForbiddenError, TimeLimitError

_PATIENCE_SECONDS = 3600


class Reply(NamedTuple):
    results: dict[str, Any]
    capped: bool  # the server says that it left rows out
    from_virtuoso: bool


def check_url(url: str) -> None:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise DileoError(
            "a store's address must hold no login; set DILEO_STORE_USER and DILEO_STORE_PASSWORD"
        )
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise DileoError("a store's address is a URL that begins with http:// or https://")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """Following one would turn an update into a GET, and pass the login on."""


class Client:
    def __init__(self, url: str, update_url: str | None) -> None:
        for address in filter(None, (url, update_url)):
            check_url(address)
        self.url, self._update_url = url, update_url

    def query(
        self,
        text: str,
        default: Sequence[str] = (),
        named: Sequence[str] = (),
        seconds: float | None = None,
    ) -> Reply:
        wrapper = self._wrapper(self.url, text, "SELECT")
        for name, graphs in (("default-graph-uri", default), ("named-graph-uri", named)):
            for graph in graphs:
                wrapper.addParameter(name, graph)
        body, headers = self._send(wrapper, seconds)
        if "X-SQL-State" in headers:
            raise DileoError(f"{self.url} gave up on a query: {headers.get('X-SQL-Message')}")
        try:
            results = json.loads(body)
        except ValueError:
            raise DileoError(f"{self.url} does not answer as a SPARQL query endpoint") from None
        return Reply(
            results, "X-SPARQL-MaxRows" in headers, "Virtuoso" in headers.get("Server", "")
        )

    def update(self, *operations: str) -> None:
        self._update_url = self._update_url or self._find_update_url()
        self._send(self._wrapper(self._update_url, " ;\n".join(operations), "INSERT"), None)

    def _find_update_url(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/")
        if path.endswith("/query"):  # Oxigraph, Fuseki
            path = f"{path.removesuffix('query')}update"
        elif path.endswith("/sparql") and _login() and self.query("ASK {}").from_virtuoso:
            path = f"{path}-auth"
        return parts._replace(path=path).geturl()

    def _wrapper(self, url: str, text: str, kind: str) -> SPARQLWrapper:
        wrapper = SPARQLWrapper(url, returnFormat=JSON, agent="dileo")
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        # setQuery would guess the kind from words anywhere in the text, in strings too.
        wrapper.queryString, wrapper.queryType = text.replace("\0", "\\u0000"), kind
        if token := os.environ.get("DILEO_STORE_TOKEN"):
            wrapper.addCustomHttpHeader("Authorization", f"Bearer {token}")
        return wrapper

    def _send(
        self, wrapper: SPARQLWrapper, seconds: float | None
    ) -> tuple[bytes, http.client.HTTPMessage]:
        # An opener of our own, because SPARQLWrapper installs a digest login for the whole process.
        handlers: list[urllib.request.BaseHandler] = [_NoRedirects()]
        url = wrapper.endpoint
        if login := _login():
            passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
            passwords.add_password(None, url, *login)
            handlers += [
                urllib.request.HTTPDigestAuthHandler(passwords),
                urllib.request.HTTPBasicAuthHandler(passwords),
            ]
        opener = urllib.request.build_opener(*handlers)
        try:
            with opener.open(wrapper._createRequest(), timeout=seconds or _PATIENCE_SECONDS) as got:
                return got.read(), got.headers
        except urllib.error.HTTPError as error:
            raise _refusal(url, error) from None
        except TimeoutError:
            raise TimeLimitError(f"{url} did not answer in time") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", None) or type(error).__name__
            raise DileoError(f"the connection to {url} failed: {cause}") from None


def _login() -> tuple[str, str] | None:
    user = os.environ.get("DILEO_STORE_USER")
    return (user, os.environ.get("DILEO_STORE_PASSWORD", "")) if user else None


def _refusal(url: str, error: urllib.error.HTTPError) -> DileoError:
    said = error.read(2000).decode(errors="replace").strip().partition("\n")[0] if error.fp else ""
    if error.code in (401, 403) or "permission" in said.lower():
        return ForbiddenError(
            f"{url} refuses access; set DILEO_STORE_USER and DILEO_STORE_PASSWORD, "
            "or DILEO_STORE_TOKEN"
        )
    if 300 <= error.code < 400:
        return DileoError(f"{url} has moved to {error.headers.get('Location')}; use that address")
    return DileoError(f"{url} answered {error.code}: {said[:300]}")
