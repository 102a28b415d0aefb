"""Real SPARQL servers on loopback, for tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

VIRTUOSO_LOGIN = {"DILEO_STORE_USER": "dba", "DILEO_STORE_PASSWORD": "dba"}  # a new database's
_VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 40000
MaxDirtyBuffers = 30000
CaseMode = 2
[HTTPServer]
ServerPort = 127.0.0.1:{port}
ServerThreads = 10
[SPARQL]
ResultSetMaxRows = {row_cap}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, folder, url):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "output.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 300
        while not _answers(url):
            assert server.poll() is None, (folder / "output.log").read_text()
            assert time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.1)
        yield url
    finally:
        server.kill()
        server.wait()


def _answers(url):
    try:
        with urllib.request.urlopen(f"{url}?query=ASK%7B%7D", timeout=5):
            return True
    except OSError:
        return False


def oxigraph(folder):
    """Yields the query endpoint."""
    program, address = Path(sys.executable).with_name("oxigraph"), f"127.0.0.1:{free_port()}"
    command = [program, "serve", "--location", "data", "--bind", address]
    return running(command, folder, f"http://{address}/query")


def has_virtuoso():
    return shutil.which("virtuoso-t") is not None


def virtuoso(folder, row_cap=10_000):
    """Yields the query endpoint. Updates need VIRTUOSO_LOGIN in the environment."""
    port = free_port()
    folder.mkdir(parents=True, exist_ok=True)
    settings = _VIRTUOSO_INI.format(sql_port=free_port(), port=port, row_cap=row_cap)
    (folder / "virtuoso.ini").write_text(settings)
    command = ["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"]
    return running(command, folder, f"http://127.0.0.1:{port}/sparql")
