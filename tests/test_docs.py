"""The manual's examples run, its links lead somewhere, and it names every command."""

import os
import re
import subprocess
import sys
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
    for language, code in examples(page):
        command = ["bash", "-euc", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            command,
            cwd=demo.folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_links_lead_somewhere():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_every_command_has_help_and_is_in_the_manual():
    manual = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    context = click.Context(main)
    for name in main.list_commands(context):
        assert main.get_command(context, name).help
        assert re.search(rf"dileo (-C \S+ )?{name}\b", manual), name


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from dileo.cli.main import main; main(['--help'], standalone_mode=False); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "rdflib", "pyoxigraph", "rich", "starlette"} & set(loaded)
