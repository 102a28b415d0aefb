"""The manual's examples run, its links lead somewhere, and it names every command."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from dileo.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GIT_IDENTITY = {"GIT_AUTHOR_NAME": "a", "GIT_COMMITTER_NAME": "a", "EMAIL": "a@example.org"}


def examples(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(sh|python)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_run(page, demo):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    folder = demo.folder
    for language, code in examples(page):
        shell = ["bash", "-euc", f"{code}echo; pwd"]
        command = shell if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"PATH": path} | GIT_IDENTITY,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        if language == "sh":  # as in a reader's terminal, `cd` lasts
            folder = done.stdout.splitlines()[-1]


def test_links_lead_somewhere():
    def leads(page, file, anchor):
        target = page.parent / file if file else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}

    link = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
    found = [(p, *to) for p in PAGES for to in link.findall(p.read_text(encoding="utf-8"))]
    assert [each for each in found if not leads(*each)] == []


def test_every_command_is_in_the_manual():
    manual = " ".join(p.read_text(encoding="utf-8") for p in PAGES if p.parent.name != "reference")
    for name in main.list_commands(click.Context(main)):
        assert re.search(rf"dileo (-C \S+ )?{name}\b", manual), name


def test_help_lists_each_command_once_under_its_step():
    text = CliRunner().invoke(main, ["--help"]).output
    listed = re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE)
    assert sorted(listed) == main.list_commands(click.Context(main))
    assert re.search(r"^Analyse:\n  describe ", text, re.MULTILINE)


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(ROOT / "docs/make_reference.py"))


def test_the_reference_is_up_to_date(reference):
    pages = reference["pages"]()
    assert set((ROOT / "docs/reference").iterdir()) == set(pages)
    stale = [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `make reference`"
    for text in pages.values():
        assert not re.search(r" at 0x|Path\(|Sentinel", text)
        assert str(ROOT) not in text


def test_the_reference_explains_every_parameter(reference):
    assert list(reference["unexplained"]()) == []


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from dileo.cli.main import main; main(['--help'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rdflib", "pyoxigraph", "rich", "starlette"} & set(loaded)
