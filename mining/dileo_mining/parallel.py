"""Independent pieces of work, run on this machine's cores or on the workers of a Dask scheduler."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from dileo_mining.errors import MiningError

Item = TypeVar("Item")
Value = TypeVar("Value")

CONNECT_SECONDS = 10

_client: ContextVar[Any] = ContextVar("dask_client", default=None)


@contextmanager
def on_scheduler(address: str | None) -> Iterator[None]:
    """Send this thread's `parallel_map` calls to a Dask scheduler; None leaves them here."""
    if address is None:
        yield
        return
    with _connect(address) as client:
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def parallel_map(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    processes: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> list[Value]:
    """Return `function(item)` for each item, in order, calling `progress(done, total)` on the way.

    Function and items must pickle. On this machine the work runs in threads; ask for `processes`
    if it holds the interpreter lock or is not thread-safe.
    """
    items = list(items)
    values = []
    for value in _values(function, items, processes):
        values.append(value)
        if progress:
            progress(len(values), len(items))
    return values


def cores() -> int:
    """The cores that this process may use. As in scikit-learn, OMP_NUM_THREADS overrides it."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _values(
    function: Callable[[Item], Value], items: list[Item], processes: bool
) -> Iterator[Value]:
    workers = min(cores(), len(items))
    if client := _client.get():
        yield from _through_joblib(function, items, backend="dask", n_jobs=-1, client=client)
    elif workers <= 1:
        yield from map(function, items)
    elif processes:
        yield from _through_joblib(function, items, backend="loky", n_jobs=workers)
    else:
        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(function, items)


def _through_joblib(
    function: Callable[[Item], Value], items: list[Item], **settings: Any
) -> Iterator[Value]:
    import joblib

    with joblib.parallel_config(**settings):
        parallel = joblib.Parallel(return_as="generator")
    # joblib would scatter a large argument to one worker, and lose it if that worker died.
    yield from parallel(joblib.delayed(partial(function, item))() for item in items)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise MiningError("Running on a scheduler needs Dask: pip install 'dileo[dask]'.") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MiningError(f"No Dask scheduler answers at {address}: {error}") from None
