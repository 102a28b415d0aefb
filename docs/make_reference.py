"""Write docs/reference/ from the commands' help and the docstrings: `make reference`.

The calls that are public are those in the table of docs/python.md.
"""

import importlib
import inspect
import re
import tempfile
from functools import reduce
from pathlib import Path

import click

from dileo import Study
from dileo.cli.main import main

DOCS = Path(__file__).parent
NOTE = "`make reference` writes this page from the source; do not edit it."


def commands(command=main, parent=None, name="dileo"):
    context = click.Context(command, parent, name, terminal_width=96, max_content_width=96)
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            if not (found := command.get_command(context, child)).hidden:
                yield from commands(found, context, child)


def calls():
    """Each public call's name and function."""
    text = (DOCS / "python.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        study = Study.create(folder)
        for owner, listed in re.findall(r"^\| \[`([\w.]+)`\].*?\| (.*) \|$", text, re.MULTILINE):
            if owner.partition(".")[0] == "study":
                found = reduce(getattr, owner.split(".")[1:], study)
            else:
                found = Study if owner == "Study" else importlib.import_module(owner)
            for name in re.findall(r"`(\w+)\(", listed):
                yield f"{owner}.{name}", getattr(found, name)


def parsed(function):
    """The docstring's prose, and what its Args section says of each parameter."""
    prose, _, rest = (inspect.getdoc(function) or "").partition("Args:\n")
    section, _, after = rest.partition("\n\n")
    entries = re.findall(r"^ {4}\**(\w+): (.*(?:\n {5,}.*)*)", section, re.MULTILINE)
    explained = {name: " ".join(text.split()) for name, text in entries}
    return f"{prose.strip()}\n\n{after}".strip(), explained


def unexplained():
    """What the reference would list without saying what it is for."""
    for context in commands():
        for parameter in context.command.params:
            name = parameter.make_metavar(context).strip("[].")
            if isinstance(parameter, click.Option):
                if not parameter.help:
                    yield f"{context.command_path} {parameter.opts[0]}"
            elif not all(word in (context.command.help or "") for word in re.findall(r"\w+", name)):
                yield f"{context.command_path} {name}"
    for name, function in calls():
        prose, explained = parsed(function)
        if not prose:
            yield name
        for parameter in inspect.signature(function).parameters.keys() ^ explained.keys():
            yield f"{name}({parameter})"


def cli_page():
    yield f"# Commands\n\n{NOTE}"
    for context in commands():
        yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```"


def python_page():
    yield f"# Python calls\n\n{NOTE}"
    for name, function in calls():
        prose, explained = parsed(function)
        signature = inspect.signature(function)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        returned = signature.return_annotation
        returned = returned if isinstance(returned, str) else inspect.formatannotation(returned)
        returned = re.sub(r"\b(?:\w+\.)+", "", returned).replace("_empty", "None")
        yield f"## {name}\n\n`{name}{inspect.Signature(bare)}` → `{returned}`\n\n{prose}"
        if explained:
            yield "\n".join(f"- `{parameter}`: {text}" for parameter, text in explained.items())


def pages():
    made = {"cli.md": cli_page(), "python.md": python_page()}
    return {DOCS / "reference" / name: "\n\n".join(parts) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    for missing in unexplained():
        print(f"unexplained: {missing}")
