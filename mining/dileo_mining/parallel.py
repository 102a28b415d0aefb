"""Independent pieces of work, run on this machine's cores or on the workers of a Dask scheduler."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from operator import call
from typing import Any, TypeVar

from dileo_mining.errors import MiningError

Item = TypeVar("Item")
Value = TypeVar("Value")

WAIT_SECONDS = 10
_LOOK_EVERY_SECONDS = 1

_scheduler: ContextVar[tuple[Any, str] | None] = ContextVar("dask_scheduler", default=None)


@contextmanager
def on_scheduler(address: str | None) -> Iterator[None]:
    """Send this thread's `parallel_map` calls to a Dask scheduler; None leaves them here."""
    if address is None:
        yield
        return
    with _connect(address) as client:
        token = _scheduler.set((client, address))
        try:
            yield
        finally:
            _scheduler.reset(token)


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
    if scheduler := _scheduler.get():
        yield from _on_workers(function, items, *scheduler)
    elif workers <= 1:
        yield from map(function, items)
    elif processes:
        import joblib

        calls = map(joblib.delayed(function), items)
        yield from joblib.Parallel(workers, backend="loky", return_as="generator")(calls)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(function, items)


def _on_workers(
    function: Callable[[Item], Value], items: list[Item], client: Any, address: str
) -> Iterator[Value]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    _wait_for_a_worker(client, address)
    calls = [partial(function, item) for item in items]  # or Dask would look inside the items
    futures = deque(client.map(call, calls, pure=False))
    try:
        while futures:
            try:
                futures[0].exception(timeout=_LOOK_EVERY_SECONDS)
            except TimeoutError:  # Dask itself would wait for ever for a new worker
                _wait_for_a_worker(client, address)
            else:
                yield futures.popleft().result()
    except (CancelledError, KilledWorker, OSError) as error:
        raise MiningError(f"The Dask cluster at {address} lost the work: {error}") from None
    finally:
        for future in futures:
            future.release()


def _wait_for_a_worker(client: Any, address: str) -> None:
    if client.status != "running":
        raise MiningError(f"The connection to the Dask scheduler at {address} was lost.")
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except OSError:
        raise MiningError(
            f"The Dask scheduler at {address} has no workers, or is gone; "
            f"none came in {WAIT_SECONDS} seconds."
        ) from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise MiningError("Running on a scheduler needs Dask: pip install 'dileo[dask]'.") from None
    try:
        return Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MiningError(f"No Dask scheduler answers at {address}: {error}") from None
