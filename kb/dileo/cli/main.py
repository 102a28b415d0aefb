"""The `dileo` command: finds its subcommands and turns errors into exit codes."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

from dileo.cli import commands, output, shared_options
from dileo.model import files

# Their results come from the accepted coding, so they say if any of that is model-labelled.
_SHOWING_CODES = (
    "export gaps mine plan publish query report runs search suggest table trends why".split()
)

STEPS = {
    "Start a study": "demo init serve protocol ontology",
    "Collect and screen papers": "import papers duplicates screen attach",
    "Code them": "annotate mapping suggest model coders agreement validate",
    "Analyse": "describe mine runs trends gaps plan estimate search query why",
    "Write up and share": "report table export publish",
    "Go back, and join copies": "history undo tag clashes",
    "Work with texts": "keywords glossary embed convert profile evaluate",
}


class Commands(click.Group):
    """Loads `commands/NAME.py` only when NAME is run, so that start-up stays quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"{commands.__name__}.{module}").command
        shared_options.add_to(command, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By the steps of a review, each with its whole first sentence."""
        width = max(map(len, self.list_commands(ctx)))
        for step, names in STEPS.items():
            with formatter.section(step):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(limit=200))
                    for name in names.split()
                    if (command := self.get_command(ctx, name))
                )

    def main(self, *args: Any, **options: Any) -> Any:
        """Windows gives a pipe or a file its legacy code page, which lacks most letters."""
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(100_000, 50, 50)  # a large import makes millions of tuples, and no cycles
        atexit.register(gc.freeze)  # the last collections only delay the exit
        try:
            outputs = ctx.meta["outputs"] = files.Outputs(None, lambda: bool(ctx.meta.get("force")))
            try:
                with files.protecting(outputs):
                    result = super().invoke(ctx)
                if ctx.invoked_subcommand in _SHOWING_CODES and "study" in ctx.meta:
                    output.note_model_labels(ctx.meta["study"])
                return result
            finally:
                output.report_on_history(ctx.meta.get("study"))
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            from dileo.cli.failure import explain

            ctx.exit(explain(error))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "folder",
    type=click.Path(path_type=Path),
    default=".",
    metavar="STUDY",
    help="The study's folder, if it is not the current one.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON value.")
@click.version_option(package_name="dileo")
@click.pass_context
def main(ctx: click.Context, folder: Path, as_json: bool) -> None:
    """Screen and annotate papers with an ontology, and find the practices that recur."""
    ctx.meta.update(folder=folder, json=as_json)
    if ctx.invoked_subcommand != "serve":  # whose work is for its visitors
        ctx.with_resource(output.progress())
    if output.has_study():
        ctx.meta["outputs"].study = folder
