"""The manual's examples run, its links lead somewhere, and it names every command."""

import os
import re
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import click
import pytest

from dileo.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```(sh|python)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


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
            env=os.environ | {"PATH": path},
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


def test_every_command_has_help_and_is_in_the_manual():
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    context = click.Context(main)
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        assert all(each.help for each in (command, *getattr(command, "commands", {}).values()))
        assert re.search(rf"dileo (-C \S+ )?{name}\b", manual), name


def test_the_python_page_names_real_calls(demo):
    rows = re.findall(
        r"^\| \[`(study[\w.]*)`.*?\| (.*) \|$", (ROOT / "docs/python.md").read_text(), re.M
    )
    assert len(rows) > 10
    for part, calls in rows:
        for call in re.findall(r"`(\w+)\(", calls):
            assert callable(attrgetter(f"{part}.{call}".removeprefix("study."))(demo))


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from dileo.cli.main import main; main(['--help'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rdflib", "pyoxigraph", "rich", "starlette"} & set(loaded)
