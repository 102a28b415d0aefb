"""Listening, and stopping cleanly."""

import contextlib
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from dileo.model.errors import DileoError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise DileoError(
            f"cannot listen on {host}:{port} ({error.strerror}); try --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, stop_queries: Callable[[], None]) -> None:
        super().__init__(config)
        self._stop_queries = stop_queries

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stop_queries()  # a write is waited for, but not a query
        await super().shutdown(sockets)


def run(app: ASGIApp, listener: socket.socket, stop_queries: Callable[[], None]) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        app,
        http="h11",  # httptools takes headers of any size
        log_level="warning",
        access_log=False,  # it would hold tokens
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that snapshots are removed
    with contextlib.suppress(KeyboardInterrupt):
        _Server(config, stop_queries).run([listener])
