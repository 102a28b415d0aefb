"""Taking turns at a remote study with other machines.

SPARQL has no lock. So a client puts its ticket in a graph, and has the turn if it then sees no
other ticket there. It renews the ticket as it works; one that is not renewed is a dead client's.
"""

import contextlib
import random
import threading
import time
import uuid
from collections.abc import Iterator

from dileo.core.store.remote.client import Client
from dileo.model import terms
from dileo.model.errors import ConflictError, DileoError, ForbiddenError
from dileo.model.terms import Term
from dileo.model.vocabulary import DS, GRAPHS

RENEW_SECONDS = 5.0
EXPIRY_SECONDS = 30.0
_GRAPH = f"{GRAPHS}turns>"


class Lease:
    """`holder` names this machine's copy of the study, whose own lock the caller holds."""

    def __init__(self, client: Client, holder: Term) -> None:
        self._client, self._holder = client, holder
        self._refusal: ForbiddenError | None = None

    @property
    def held(self) -> bool:
        """Within a turn: false for someone who may only read, and so takes none."""
        return self._refusal is None

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        try:
            self._acquire()
            self._refusal = None
        except ForbiddenError as refusal:
            self._refusal = refusal
        with self._kept() if self.held else contextlib.nullcontext():
            yield

    def confirm(self) -> None:
        """Make sure, just before a write takes effect, that the turn has not passed on."""
        if self._refusal:
            raise self._refusal
        if {holder for holder, _ in self._tickets()}.isdisjoint({self._holder}):
            raise ConflictError("the study's server was out of reach for too long; try again")

    def _acquire(self) -> None:
        first_seen: dict[tuple[Term, Term], float] = {}
        while True:
            self._client.update(f"INSERT DATA {{ {self._ticket(self._holder, _nonce())} }}")
            if not (others := self._others()):
                return
            self._withdraw(self._holder)
            while others:
                time.sleep(random.uniform(0.01, 0.1))
                for ticket in others:
                    now = time.monotonic()
                    if now - first_seen.setdefault(ticket, now) > EXPIRY_SECONDS:
                        self._client.update(f"DELETE DATA {{ {self._ticket(*ticket)} }}")
                others = self._others()

    @contextlib.contextmanager
    def _kept(self) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            # Nothing is inserted if the ticket has been taken away meanwhile.
            old = self._ticket(self._holder, "?old")
            while not done.wait(RENEW_SECONDS):
                with contextlib.suppress(DileoError):
                    nonce = _nonce()
                    self._client.update(
                        f"INSERT {{ {self._ticket(self._holder, nonce)} }} WHERE {{ {old} }}",
                        f"DELETE {{ {old} }} WHERE {{ {old} FILTER (?old != {nonce}) }}",
                    )

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            with contextlib.suppress(DileoError):  # it will expire
                self._withdraw(self._holder)

    def _withdraw(self, holder: Term) -> None:
        self._client.update(f"DELETE WHERE {{ {self._ticket(holder, '?any')} }}")

    def _others(self) -> list[tuple[Term, Term]]:
        return [ticket for ticket in self._tickets() if ticket[0] != self._holder]

    def _tickets(self) -> list[tuple[Term, Term]]:
        reply = self._client.query(f"SELECT ?who ?n {{ {self._ticket('?who', '?n')} }}")
        return [(holder, nonce) for holder, nonce in reply.rows]

    def _ticket(self, holder: Term, value: Term) -> str:
        return terms.in_graph(_GRAPH, f"{holder} {DS.ticket} {value}")


def _nonce() -> Term:
    return terms.text(uuid.uuid4().hex)
