"""Long work says how far it has come. Nobody hears unless a door listens."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int], None]  # a stage, its steps done, and all its steps

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Hear of the stages of this thread's work. Each ends with all its steps done."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def tell(name: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(name, done, total)


@contextmanager
def stage(name: str, total: int = 1) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the steps done. Work of unknown length need not call it."""
    tell(name, 0, total)
    try:
        yield lambda done: tell(name, done, total)
    finally:
        tell(name, total, total)


def track(items: Collection[T], name: str) -> Iterator[T]:
    """Go through the items as a stage."""
    every = len(items) // 200 + 1
    with stage(name, len(items)) as advance:
        for done, item in enumerate(items, 1):
            yield item
            if not done % every:
                advance(done)
