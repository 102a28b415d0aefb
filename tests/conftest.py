import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import settings

import copies
import servers
from dileo.cli.main import main
from dileo.study import Study

PROGRAM = str(Path(sys.executable).with_name("dileo"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _cache(tmp_path_factory):
    """Stores and caches go with the run's other files, and not in the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DILEO_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))  # the links' key
        yield


@pytest.fixture(scope="session")
def fixtures():
    """The project's own test data."""
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def data():
    """Other people's data sets, which are read in place and never committed."""
    if not os.environ.get("DILEO_DATA"):
        pytest.skip("set DILEO_DATA to the folder of third-party data sets")
    return Path(os.environ["DILEO_DATA"]).resolve()


@pytest.fixture(scope="session")
def dileo():
    """Run a command and check its exit code; with --json, return the parsed output."""

    def run(*args, code=0, input=None):
        result = CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        assert "Traceback" not in result.stderr, result.stderr
        return json.loads(result.stdout) if "--json" in args else result

    return run


class Served(NamedTuple):
    url: str
    token: str
    link: str
    coders: dict
    stop: Callable


@pytest.fixture
def serve():
    """Start a real `dileo serve` on a free loopback port; it is stopped after the test."""
    started = []

    def start(folder, *options):
        command = [PROGRAM, "-C", str(folder), "serve", "--port", "0", "--json", *options]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        shown = json.loads(started[-1].stdout.readline())
        return Served(*(shown[name] for name in Served._fields[:-1]), partial(stop, started[-1]))

    def stop(server):
        if server.poll() is None:
            server.terminate()
            server.communicate(timeout=30)

    yield start
    for server in started:
        stop(server)


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as url:
        yield url


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    """With a low row cap, so that ordinary tests meet it."""
    if not servers.has_virtuoso():
        pytest.skip("install Virtuoso (on Debian, virtuoso-opensource-7-bin)")
    folder = tmp_path_factory.mktemp("virtuoso")
    with servers.virtuoso(folder, row_cap=700) as url, pytest.MonkeyPatch.context() as patch:
        for name, value in servers.VIRTUOSO_LOGIN.items():
            patch.setenv(name, value)
        yield url


@pytest.fixture(params=["embedded", "oxigraph", "virtuoso"])
def store(request):
    """Each kind of store, as `Study.create` takes it."""
    return None if request.param == "embedded" else request.getfixturevalue(request.param)


@pytest.fixture
def study(tmp_path, store):
    """An empty study, in each kind of store."""
    return Study.create(tmp_path / "study", store=store)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture(scope="session")
def _demo(tmp_path_factory):
    study = Study.demo(tmp_path_factory.mktemp("demo"))
    study.runs.mine()
    return study.folder


@pytest.fixture
def demo(_demo, tmp_path):
    """A fresh copy of the demo study, with one run."""
    return copies.with_caches(_demo, tmp_path / "demo")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is slow if it needs a browser, a cluster or a SPARQL server."""
    for item in items:
        params = getattr(getattr(item, "callspec", None), "params", {})
        needs = {*item.fixturenames, *(params.get(name) for name in ("store", "url"))}
        if needs & {"browser", "cluster", "oxigraph", "virtuoso"}:
            item.add_marker(pytest.mark.slow)
        if "browser" in needs:
            item.add_marker(pytest.mark.browser)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skipped test is a failure in CI: {report.longrepr}"
    return report
