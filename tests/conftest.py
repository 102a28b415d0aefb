import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from dileo.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skipped test is a failure in CI: {report.longrepr}"
    return report
