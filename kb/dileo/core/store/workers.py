"""Processes for SPARQL that may have to be stopped; a running query cannot be interrupted."""

import contextlib
import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from dileo.model import limits
from dileo.model.errors import DileoError, LimitError, StoreError, TimeLimitError

T = TypeVar("T")
_STOPPING = "the server is stopping"
_DIED = "the query needs too much memory, or is nested too deeply"

_LONGEST_SECONDS = 1e6  # that every system can wait
_idle: list["Worker"] = []
_stopped = threading.Event()
_places = threading.BoundedSemaphore(limits.QUERIES_AT_ONCE)


def call(seconds: float | None, function: Callable[..., T], *arguments: object) -> T:
    """Run a module-level function in another process, and kill it if it takes too long.

    With no time limit it runs here.
    """
    if not seconds:
        return function(*arguments)
    if not _places.acquire(timeout=seconds):
        raise TimeLimitError(f"{limits.QUERIES_AT_ONCE} queries are running; try again later")
    try:
        while not (worker := _idle_worker() or Worker()).start(seconds, function, arguments):
            pass
    except BaseException:
        _places.release()
        raise
    result: T = worker.result()
    return result


def stop() -> None:
    """End every call, and refuse any other."""
    _stopped.set()
    for process in multiprocessing.active_children():
        process.kill()


def _idle_worker() -> "Worker | None":
    try:
        return _idle.pop()
    except IndexError:
        return None


class Worker:
    def __init__(self) -> None:
        if _stopped.is_set():
            raise StoreError(_STOPPING)
        context = multiprocessing.get_context("spawn")  # a fork would share the store's locks
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        try:
            self._pipe.recv()  # starting up does not count against the first query
        except EOFError:
            raise StoreError("the process for a query did not start") from None

    def start(self, seconds: float, function: object, arguments: object) -> bool:
        """False if the process has died while it was idle."""
        self._seconds = seconds
        try:
            self._pipe.send((seconds, function, arguments))
        except OSError:
            return False
        return True

    def result(self) -> Any:
        try:
            failed, outcome = self._reply()
            _idle.append(self)
        finally:
            _places.release()
        if failed:
            raise outcome
        return outcome

    def _reply(self) -> tuple[bool, Any]:
        try:
            if self._pipe.poll(min(self._seconds, _LONGEST_SECONDS)):
                reply: tuple[bool, Any] = self._pipe.recv()
                return reply
            error: DileoError = TimeLimitError(
                f"the query was stopped after {self._seconds:g} seconds"
            )
        except (EOFError, OSError):
            error = StoreError(_STOPPING) if _stopped.is_set() else LimitError(_DIED)
        self._process.kill()
        self._process.join()
        raise error


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (limits.QUERY_BYTES, limits.QUERY_BYTES))
    with contextlib.suppress(EOFError, OSError), open(os.devnull, "wb") as nowhere:
        pipe.send("ready")
        while True:
            seconds, function, arguments = pipe.recv()
            # This ends a runaway query even if the server was killed, on Windows too.
            faulthandler.dump_traceback_later(
                min(seconds, _LONGEST_SECONDS) + 5, file=nowhere, exit=True
            )
            try:
                reply = False, function(*arguments)
            except Exception as error:
                reply = True, error
            faulthandler.cancel_dump_traceback_later()
            pipe.send(reply)
            del reply
