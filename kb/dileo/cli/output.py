"""What every command shares: `--json`, the current study, tables, notes and progress bars."""

from __future__ import annotations

import dataclasses
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dileo.cli.progress_bars import Bars
from dileo.model.progress import listening
from dileo.model.prose import counted, listed

if TYPE_CHECKING:
    from dileo.model.errors import Problem
    from dileo.study import Study

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
_WARNINGS_SHOWN = 20
_ROWS_IN_A_WRAPPED_TABLE = 500  # rich lays out about a thousand rows a second
_IDS = ("id", "paper")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _remember_json(ctx: click.Context, _option: click.Parameter, given: bool) -> None:
    ctx.meta["json"] = ctx.meta.get("json") or given


json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=_remember_json,
    help="Print the result as one JSON value.",
)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def study_folder() -> Path:
    folder: Path = click.get_current_context().meta["folder"]
    return folder


def has_study() -> bool:
    return (study_folder() / "study.toml").exists()


def current_study() -> Study:
    """One for the whole command, so that all that it changes is reported."""
    from dileo.study import Study

    meta = click.get_current_context().meta
    if "study" not in meta:
        study = meta["study"] = Study(study_folder())
        meta["outputs"].is_own = study.workspace.is_own_file
        meta["shown"] = study if meta.get("as_of") is None else study.as_of(meta["as_of"])
    shown: Study = meta["shown"]
    return shown


def report_on_history(study: Study | None) -> None:
    """After every command: what it changed, and any file or clash that needs attention."""
    if study is None:
        return
    from dileo.model.failures import FAILURES

    for entry in study.history.written():
        counts = f"{counted(entry.added, 'statement')} added, {entry.removed:,} removed"
        note(f"Change {entry.id[:8]}, {counts}. {entry.summary}.")
    with suppress(*FAILURES):  # which the command has met and told of
        problems(study.history.problems() if study.history.may_have_problems() else [])


def note_model_labels(study: Study) -> None:
    if models := study.people.model_labelled():
        names = listed(sorted(set(models.values())))
        note(f"The accepted coding of {counted(len(models), 'paper')} is by {names}.")


def note_uncounted(study: Study) -> None:
    if waiting := study.adjudication.uncounted():
        papers = counted(len(waiting), "paper")
        note(f"Coders' work on {papers} counts once it is accepted; see `dileo coders`.")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, allow_nan=False)


def print_json(value: object) -> None:
    """A list goes out by its items: one rare letter makes a whole text take four bytes a letter."""
    if isinstance(value, list) and value:
        for number, item in enumerate(value):
            click.echo((", " if number else "[") + to_json(item), nl=False)
        click.echo("]")
    else:
        click.echo(to_json(value))


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _harmless(text: object) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub("\ufffd", "" if text is None else str(text))


def say(text: str = "") -> None:
    """Print a line of the result."""
    click.echo(_harmless(text))


def note(text: str) -> None:
    """Print a line that is not part of the result."""
    click.echo(_harmless(text), err=True)


def result(value: object, text: str) -> None:
    """Print `value` under `--json`, and otherwise `text`."""
    if wants_json():
        print_json(value)
    else:
        say(text)


def problems(found: Sequence[Problem]) -> None:
    """Print the first warnings and every error."""
    warnings = [problem for problem in found if problem.severity == "warning"]
    for problem in warnings[:_WARNINGS_SHOWN]:
        note(f"warning: {problem}")
    if len(warnings) > _WARNINGS_SHOWN:
        note(f"... and {len(warnings) - _WARNINGS_SHOWN} more warnings; --json lists them all")
    for problem in found:
        if problem.severity == "error":
            note(f"error: {problem}")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[" ".join(_harmless(cell).split()) for cell in row] for row in (header, *rows)]
    if not sys.stdout.isatty() or len(cells) > _ROWS_IN_A_WRAPPED_TABLE:
        widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
        click.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    # An id that is broken over two lines cannot be copied into the next command.
    columns = (Column(name, overflow="fold", no_wrap=name.lower() in _IDS) for name in cells[0])
    grid = Table(*columns, box=box.SIMPLE_HEAD)
    for row in cells[1:]:
        grid.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(grid)


def listing(
    value: object, header: Sequence[str], rows: Iterable[Sequence[object]], empty: str = ""
) -> None:
    """Print `value` under `--json`, and otherwise a table, or `empty` if it has no rows."""
    if wants_json() or (not (rows := list(rows)) and empty):
        result(value, empty)
    else:
        table(header, rows)


@contextmanager
def progress() -> Iterator[None]:
    """Draw the stages of the work inside on a terminal."""
    meta = click.get_current_context().meta
    bars = Bars(lambda: sys.stderr.isatty() and not meta.get("json"))
    try:
        with listening(bars):
            yield
    finally:
        bars.clear()
