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
from dileo.cli.default_group import DefaultGroup
from dileo.cli.main import STEPS, main

DOCS = Path(__file__).parent
NOTE = "`make reference` writes this page from the source; do not edit it."


def commands(command=main, parent=None, name="dileo"):
    context = click.Context(command, parent, name, show_default=True)
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            if not (found := command.get_command(context, child)).hidden:
                yield from commands(found, context, child)


def calls():
    """Each public call's name and function, and the parameters that the table shows."""
    text = (DOCS / "python.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        study = Study.create(folder)
        for owner, listed in re.findall(r"^\| \[`([\w.]+)`\].*?\| (.*) \|$", text, re.MULTILINE):
            if owner.partition(".")[0] == "study":
                found = reduce(getattr, owner.split(".")[1:], study)
            else:
                found = Study if owner == "Study" else importlib.import_module(owner)
            for name, shown in re.findall(r"`(\w+)\((.*?)\)`", listed):
                yield f"{owner}.{name}", getattr(found, name), re.findall(r"\w+", shown)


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
        if not context.command.help:
            yield context.command_path
        for parameter in context.command.params:
            name = parameter.make_metavar(context).strip("[].")
            if isinstance(parameter, click.Option):
                if not parameter.help:
                    yield f"{context.command_path} {parameter.opts[0]}"
            elif not all(word in (context.command.help or "") for word in re.findall(r"\w+", name)):
                yield f"{context.command_path} {name}"
    for name, function, shown in calls():
        prose, explained = parsed(function)
        if not prose:
            yield name
        real = inspect.signature(function).parameters.keys()
        for parameter in sorted((real ^ explained.keys()) | (set(shown) - real)):
            yield f"{name}({parameter})"


def cli_page():
    """Not click's own layout of the help, which changes from one version to the next."""
    yield f"# Commands\n\n{NOTE}"
    yield table(
        ("Step", "Commands"),
        (
            (step, ", ".join(f"[`{name}`](#dileo-{name})" for name in names.split()))
            for step, names in STEPS.items()
        ),
    )
    for context in commands():
        command, path = context.command, context.command_path
        usage = [piece for each in command.params for piece in each.get_usage_pieces(context)]
        if isinstance(command, click.Group):
            usage.append("[COMMAND]" if command.invoke_without_command else "COMMAND")
        if isinstance(command, DefaultGroup):
            usage[-1] = f"[COMMAND, by default {next(iter(command.commands))}]"
        yield f"## {path}\n\n`{' '.join([path, *usage])}`"
        for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
            verbatim = paragraph.startswith("\b")
            yield f"```text{paragraph[1:]}\n```" if verbatim else paragraph
        records = (
            each.get_help_record(context)
            for each in command.params
            if isinstance(each, click.Option) and not each.hidden
        )
        if options := [(f"`{name}`", text.replace("<", "&lt;")) for name, text in records]:
            yield table(("Option", "Meaning"), options)


def table(heading, rows):
    rows = [heading, ["---"] * len(heading), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def python_page():
    yield f"# Python calls\n\n{NOTE}"
    for name, function, _ in calls():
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
