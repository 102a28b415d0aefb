"""Processes for SPARQL that may have to be stopped; a running query cannot be interrupted."""

import contextlib
import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from dileo import limits
from dileo.errors import DileoError, LimitError, TimeLimitError

T = TypeVar("T")

_idle: list["_Worker"] = []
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
        worker = _take()
        failed, outcome = worker.call(seconds, function, arguments)
        _idle.append(worker)
    finally:
        _places.release()
    if failed:
        raise outcome
    result: T = outcome
    return result


def _take() -> "_Worker":
    with contextlib.suppress(IndexError):
        while not (worker := _idle.pop()).process.is_alive():
            pass
        return worker
    return _Worker()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would share the store's locks
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self._pipe.recv()  # starting up does not count against the first query

    def call(self, seconds: float, function: object, arguments: object) -> tuple[bool, Any]:
        try:
            self._pipe.send((seconds, function, arguments))
            if self._pipe.poll(seconds):
                reply: tuple[bool, Any] = self._pipe.recv()
                return reply
            error: DileoError = TimeLimitError(f"the query was stopped after {seconds:g} seconds")
        except (EOFError, OSError):
            error = LimitError("the query needs too much memory, or is nested too deeply")
        self.process.kill()
        self.process.join()
        raise error


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (limits.QUERY_BYTES, limits.QUERY_BYTES))
    alarm = getattr(signal, "alarm", lambda seconds: None)
    with contextlib.suppress(EOFError, OSError):
        pipe.send("ready")
        while True:
            seconds, function, arguments = pipe.recv()
            alarm(int(seconds) + 5)  # ends a runaway query even if the server was killed
            try:
                reply = False, function(*arguments)
            except Exception as error:
                reply = True, error
            alarm(0)
            pipe.send(reply)
            del reply
