"""Requests to a SPARQL server.

On the server, a study's `urn:dileo:graph:X` is `urn:dileo:study:NAME:graph:X`.
"""

import contextlib
import itertools
import random
import re
import time
from collections.abc import Iterable, Sequence
from email.message import Message
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pyoxigraph as ox
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from dileo.core.store import backend
from dileo.core.store.backend import Row
from dileo.core.store.remote import transport
from dileo.model import terms
from dileo.model.errors import DileoError
from dileo.model.terms import Quad, Term
from dileo.model.vocabulary import GRAPHS

_RETRIES = 8
_QUADS_IN_A_CHUNK = 5_000


class Reply(NamedTuple):
    variables: list[str]
    rows: list[Row]  # for ASK, one empty row if it holds
    capped: bool = False  # the server says that it left rows out


def check_url(url: str) -> None:
    """No message repeats the address, which may hold a secret."""
    if "@" in url or re.search(r"(?i)[?&][^=&]*(token|key|pass|secret|auth)[^=&]*=", url):
        raise DileoError(f"a store's address must hold no login; {transport.LOGIN_ADVICE}")
    if not re.fullmatch(r"(?i)https?://([\w.-]+|\[[\da-f:.]+\])(:\d+)?([/?][!-~]*)?", url):
        raise DileoError("a store's address is a URL such as http://localhost:7878/query")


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
        self._send(self._wrapper(self._updates(), " ;\n".join(operations), "INSERT"), None)

    def load_atomically(self, quads: Iterable[Quad]) -> bool:
        """Use Oxigraph's bulk loader, which in 0.5 stores all or none. False if it cannot."""
        url = self._updates()
        if not (self.runs("Oxigraph/0.5") and url.endswith("/update")):
            return False
        remaining = iter(quads)
        chunks = iter(lambda: terms.lines(itertools.islice(remaining, _QUADS_IN_A_CHUNK)), "")
        body = (self._outward(chunk).encode() for chunk in chunks)
        route = f"{url.removesuffix('update')}store?no_transaction"
        return transport.upload(route, "application/n-quads", body)

    def load_graph(self, graph: Term, triples: Iterable[Row]) -> bool:
        """Use Virtuoso's Turtle loader, which spares it compiling SPARQL. False if it cannot."""
        base, found, login = self._updates().rpartition("/sparql")
        if not (found and login in ("", "-auth") and self.runs("Virtuoso")):
            return False
        target = urlencode({"graph-uri": self._outward(terms.value(graph))})
        body = self._outward(terms.lines(triples)).encode()
        return transport.upload(f"{base}/sparql-graph-crud{login}?{target}", "text/turtle", body)

    def _updates(self) -> str:
        self._update_url = self._update_url or self._find_update_url()
        return self._update_url

    def _find_update_url(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/")
        if path.endswith("/query"):  # Oxigraph, Fuseki
            path = f"{path.removesuffix('query')}update"
        elif path.endswith("/sparql") and transport.login() and self.runs("Virtuoso"):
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
        return wrapper

    def _send(self, wrapper: SPARQLWrapper, deadline: float | None) -> tuple[bytes, Message]:
        """Every request of ours can be repeated, which is the remedy for a deadlock."""
        for attempt in range(_RETRIES):
            with contextlib.suppress(transport.DeadlockError):
                return transport.send(wrapper, deadline)
            time.sleep(random.uniform(0, 0.02 * 2**attempt))
        return transport.send(wrapper, deadline)
