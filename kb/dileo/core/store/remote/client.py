"""Requests to a SPARQL server.

On the server, a study's `urn:dileo:graph:X` is `urn:dileo:study:NAME:graph:X`.
"""

import contextlib
import http.client
import os
import random
import re
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import pyoxigraph as ox
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from dileo.core.store import backend
from dileo.core.store.backend import Row
from dileo.model import limits, terms
from dileo.model.errors import DileoError, ForbiddenError, LimitError, StoreError, TimeLimitError
from dileo.model.terms import Term
from dileo.model.vocabulary import GRAPHS

_PATIENCE_SECONDS = 3600
_RETRIES = 8
_LOGIN_ADVICE = "set DILEO_STORE_USER and DILEO_STORE_PASSWORD, or DILEO_STORE_TOKEN"


class Reply(NamedTuple):
    variables: list[str]
    rows: list[Row]  # for ASK, one empty row if it holds
    capped: bool = False  # the server says that it left rows out


def check_url(url: str) -> None:
    """No message repeats the address, which may hold a secret."""
    if "@" in url or re.search(r"(?i)[?&][^=&]*(token|key|pass|secret|auth)[^=&]*=", url):
        raise DileoError(f"a store's address must hold no login; {_LOGIN_ADVICE}")
    if not re.fullmatch(r"(?i)https?://([\w.-]+|\[[\da-f:.]+\])(:\d+)?([/?][!-~]*)?", url):
        raise DileoError("a store's address is a URL such as http://localhost:7878/query")


class _DeadlockError(StoreError):
    """The server undid the request, to let another one through."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """Following one would turn an update into a GET, and pass the login on."""


class Client:
    def __init__(self, url: str, update_url: str | None, study: str | None = None) -> None:
        for address in filter(None, (url, update_url)):
            check_url(address)
        self.url, self._update_url = url, update_url
        self._prefix = f"urn:dileo:study:{study}:graph:" if study else GRAPHS[1:]
        self._software: str | None = None

    def runs(self, software: str) -> bool:
        """Whether the server says that it is such as "Virtuoso"."""
        if self._software is None:
            self.query("ASK {}")
        return software in (self._software or "")

    def query(
        self,
        text: str,
        default: Sequence[Term] = (),
        named: Sequence[Term] = (),
        deadline: float | None = None,
        form: str = JSON,
    ) -> Reply:
        """`deadline` is in terms of time.monotonic()."""
        wrapper = self._wrapper(self.url, text, "SELECT")
        wrapper.setReturnFormat(form)
        for name, graphs in (("default-graph-uri", default), ("named-graph-uri", named)):
            for graph in graphs:
                wrapper.addParameter(name, self._outward(terms.value(graph)))
        body, headers = self._send(wrapper, deadline)
        self._software = headers.get("Server", "")
        if "X-SQL-State" in headers:
            raise DileoError(f"{self.url} gave up on a query: {headers.get('X-SQL-Message')}")
        body = body.replace(self._prefix.encode(), GRAPHS[1:].encode())
        try:
            found = ox.parse_query_results(body, ox.QueryResultsFormat.from_extension(form))
            if isinstance(found, ox.QueryBoolean):
                return Reply([], [()] if found else [])
            variables = [variable.value for variable in found.variables]
            rows = [row[: len(variables)] for row in backend.rows(found)]
        except SyntaxError as error:
            raise DileoError(
                f"{self.url} does not answer as a SPARQL query endpoint ({str(error)[:160]})"
            ) from None
        return Reply(variables, rows, "X-SPARQL-MaxRows" in headers)

    def update(self, *operations: str) -> None:
        self._update_url = self._update_url or self._find_update_url()
        self._send(self._wrapper(self._update_url, " ;\n".join(operations), "INSERT"), None)

    def _find_update_url(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/")
        if path.endswith("/query"):  # Oxigraph, Fuseki
            path = f"{path.removesuffix('query')}update"
        elif path.endswith("/sparql") and _login() and self.runs("Virtuoso"):
            path = f"{path}-auth"
        return parts._replace(path=path).geturl()

    def _outward(self, text: str) -> str:
        return text.replace(GRAPHS[1:], self._prefix)

    def _wrapper(self, url: str, text: str, kind: str) -> SPARQLWrapper:
        wrapper = SPARQLWrapper(url, returnFormat=JSON, agent="dileo")
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        # setQuery would guess the kind from words anywhere in the text, in strings too.
        wrapper.queryString, wrapper.queryType = self._outward(text).replace("\0", "\\u0000"), kind
        if token := os.environ.get("DILEO_STORE_TOKEN", "").strip():
            wrapper.addCustomHttpHeader("Authorization", f"Bearer {token}")
        return wrapper

    def _send(
        self, wrapper: SPARQLWrapper, deadline: float | None
    ) -> tuple[bytes, http.client.HTTPMessage]:
        """Every request of ours can be repeated, which is the remedy for a deadlock."""
        for attempt in range(_RETRIES):
            with contextlib.suppress(_DeadlockError):
                return self._send_once(wrapper, deadline)
            time.sleep(random.uniform(0, 0.02 * 2**attempt))
        return self._send_once(wrapper, deadline)

    def _send_once(
        self, wrapper: SPARQLWrapper, deadline: float | None
    ) -> tuple[bytes, http.client.HTTPMessage]:
        url = wrapper.endpoint
        seconds = max(deadline - time.monotonic(), 0.001) if deadline else _PATIENCE_SECONDS
        try:
            with _opener(url).open(wrapper._createRequest(), timeout=seconds) as got:
                return _read(got, deadline), got.headers
        except urllib.error.HTTPError as error:
            raise _refusal(url, error) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise TimeLimitError(f"{url} did not answer in time") from None
            if "does not support the following scheme" in str(cause):  # it wants a token
                raise ForbiddenError(f"{url} refuses access; {_LOGIN_ADVICE}") from None
            told = getattr(cause, "strerror", None) or type(cause).__name__
            raise StoreError(f"the connection to {url} failed: {told}") from None


def _opener(url: str) -> urllib.request.OpenerDirector:
    """One of our own, because SPARQLWrapper installs a digest login for the whole process."""
    handlers: list[urllib.request.BaseHandler] = [_NoRedirects()]
    if login := _login():
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, url, *login)
        handlers += [
            urllib.request.HTTPDigestAuthHandler(passwords),
            urllib.request.HTTPBasicAuthHandler(passwords),
        ]
    return urllib.request.build_opener(*handlers)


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


def _login() -> tuple[str, str] | None:
    user = os.environ.get("DILEO_STORE_USER")
    return (user, os.environ.get("DILEO_STORE_PASSWORD", "")) if user else None


def _refusal(url: str, error: urllib.error.HTTPError) -> DileoError:
    said = error.read(2000).decode(errors="replace").strip().partition("\n")[0] if error.fp else ""
    if error.code in (401, 403) or "permission" in said.lower():
        return ForbiddenError(f"{url} refuses access; {_LOGIN_ADVICE}")
    if 300 <= error.code < 400:
        return DileoError(f"{url} has moved to {error.headers.get('Location')}; use that address")
    if said.startswith("Virtuoso 40001"):
        return _DeadlockError(f"{url} is too busy: {said[:300]}")
    if error.code in (404, 405, 415):
        return DileoError(f"{url} is no SPARQL endpoint; those mostly end in /query or /sparql")
    kind = StoreError if error.code in (502, 503, 504) else DileoError
    return kind(f"{url} answered {error.code}: {error.reason if said[:1] in '<' else said[:300]}")
