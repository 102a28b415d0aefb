"""With no extra and no address given, no connection is opened."""

import importlib.util
import json
import shutil
import socket
import subprocess
import sys

import pytest

# The hook refuses each attempt before it is made, and records it in case the error is swallowed.
WATCHED = """
import json, shlex, socket, sys
attempts = []
def refuse(event, arguments):
    if event.startswith(("socket.connect", "socket.send", "socket.getaddr", "socket.gethostby")):
        attempts.append(event)
        raise OSError("no connections here")
sys.addaudithook(refuse)
class NoExtras:
    def find_spec(self, name, *_):
        if name in sys.argv[2].split():
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoExtras())

from click.testing import CliRunner
from dileo.cli.main import main
results = [CliRunner().invoke(main, shlex.split(line)) for line in sys.argv[3:]]
made = list(attempts)
try:
    socket.socket().connect(("127.0.0.1", int(sys.argv[1])))
except OSError:
    pass
print(json.dumps([made, attempts[len(made):], [(r.exit_code, r.stderr) for r in results]]))
"""
EXTRAS = "openai distributed pandas sentence_transformers"
COMMANDS = (
    "attach columns.pdf",
    "keywords columns.pdf",
    "glossary columns.pdf",
    "search usability",
    "suggest --paper columns",
    "screen next --rater Ann",
    "estimate",
    "model",
    "validate",
    "report",
    "export all.nq",
)


def test_no_connection_is_opened(demo, fixtures):
    shutil.copy(fixtures / "pdf" / "columns.pdf", demo.folder)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        code = "model code columns --model small --yes"
        refused = (code, f"{code} --url http://127.0.0.1:{port}/v1", "search --meaning x", "embed")
        command = [sys.executable, "-c", WATCHED, port, EXTRAS, *COMMANDS, *refused]
        made, control, results = json.loads(subprocess.check_output(command, cwd=demo.folder))
    *worked, (_, without_address), (_, without_extra), (_, search), (_, embed) = results
    assert [code for code, _ in worked] == [0] * len(COMMANDS), worked
    assert made == [] and control == ["socket.connect"]
    assert "Missing option '--url'" in without_address and "the extra `models`" in without_extra
    assert "dileo embed" in search and "the extra `embeddings`" in embed


@pytest.mark.slow
def test_once_a_model_is_fetched_no_connection_is_opened(demo, fixtures):
    if not importlib.util.find_spec("sentence_transformers"):
        pytest.skip("install the extra `embeddings`")
    demo.embeddings.enable()
    shutil.copy(fixtures / "pdf" / "columns.pdf", demo.folder)
    lines = "attach columns.pdf", "search --meaning Text", "search --like columns", "embed"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", WATCHED, str(listener.getsockname()[1]), "", *lines]
        made, control, results = json.loads(subprocess.check_output(command, cwd=demo.folder))
    assert [code for code, _ in results] == [0] * len(lines), results
    assert made == [] and control == ["socket.connect"]
