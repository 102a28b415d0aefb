"""`dileo model`: a language model as one more coder or rater."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from dileo.cli import output
from dileo.model.errors import DileoError
from dileo.model.prose import counted, some

if TYPE_CHECKING:
    from dileo.assistance.language_models import LanguageModels, Server
    from dileo.assistance.language_models.job import Job

_SENDING = (
    click.argument("papers", nargs=-1, metavar="[PAPER]..."),
    click.option("--url", required=True, help="The address of an OpenAI-compatible API."),
    click.option("--model", required=True, help="The server's name for the model."),
    click.option("--name", help="Its name as a coder or rater.  [default: the same]"),
    click.option("--temperature", type=float, help="Of the sampling.  [default: 0]"),
    click.option("--seed", type=int, help="Of the sampling.  [default: 0]"),
    click.option("--max-tokens", type=int, help="The longest reply.  [default: 2000]"),
    click.option("--max-characters", type=int, help="Of a paper in one request.  [default: 24000]"),
    click.option("--timeout", type=float, help="Seconds to wait for a reply.  [default: 300]"),
    click.option("--retries", type=int, help="Of a request that fails.  [default: 6]"),
    click.option("--parallel", type=click.IntRange(1, 64), help="Requests at once.  [default: 1]"),
    click.option("--dry-run", is_flag=True, help="Show the prompt and the amount; send nothing."),
    click.option("--yes", is_flag=True, help="Send without asking."),
    output.json_option,
)


def _sending(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SENDING):
        function = option(function)
    return function


@click.group("model", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """Let a language model code or rate papers; by default, list what models have done."""
    if ctx.invoked_subcommand:
        return
    models = output.current_study().models
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for each in (*models.answers("coding"), *models.answers("screening")):
        empty = {"model": each.model, "task": each.task, "papers": 0, "dropped": Counter()}
        row = rows.setdefault((each.model, each.task), empty)
        row["papers"] += 1
        row["dropped"].update(each.dropped)
    cells = ((*key, row["papers"], _causes(row["dropped"])) for key, row in rows.items())
    none = "No model has read a paper; see `dileo model code`."
    output.listing(list(rows.values()), ("Model", "Task", "Papers", "Dropped"), cells, none)


@command.command()
@click.option("--facet", "facets", multiple=True, help="Offer only this facet; may be repeated.")
@click.option("--abstracts", is_flag=True, help="Send no full text, even where one is attached.")
@_sending
def code(
    papers: tuple[str, ...],
    name: str | None,
    facets: tuple[str, ...],
    abstracts: bool,
    dry_run: bool,
    yes: bool,
    **settings: Any,
) -> None:
    """Code each PAPER, by default all included ones, into the model's own coding.

    Any key is read from DILEO_MODEL_KEY. Run it again to resume.
    """
    models = output.current_study().models
    job = models.prepare_coding(
        _server(settings), papers or None, name=name, facets=facets, abstracts=abstracts
    )
    _run(models, job, dry_run, yes)


@command.command()
@_sending
def screen(
    papers: tuple[str, ...], name: str | None, dry_run: bool, yes: bool, **settings: Any
) -> None:
    """Rate the title and abstract of each PAPER, by default of all, by the protocol's criteria.

    The ratings settle no paper. Any key is read from DILEO_MODEL_KEY. Run it again to resume.
    """
    models = output.current_study().models
    _run(
        models, models.prepare_screening(_server(settings), papers or None, name=name), dry_run, yes
    )


@command.command()
@click.argument("name", required=False)
@output.json_option
def decisions(name: str | None) -> None:
    """List the models' screening decisions, or those of the model NAME."""
    found = output.current_study().models.answers("screening", name)
    keys = ("paper", "model", "decision", "reason", "quote")
    rows = [[getattr(answer, key) for key in keys] for answer in found]
    plain = [dict(zip(keys, row, strict=True)) for row in rows]
    output.listing(plain, [key.title() for key in keys], rows)


@command.command()
@click.argument("name", required=False)
@output.json_option
def agreement(name: str | None) -> None:
    """Compare a model with people: in each class, and in screening.

    Give its NAME if the study has several.
    """
    from dileo.cli.agreement_tables import HEADINGS, show, values

    found = output.current_study().models.agreement(name)
    coding = found.coding
    if output.wants_json():
        output.print_json(found)
        return
    if found.screening.items:
        output.say(f"Screening: {found.model} and people\n")
        show(found.screening)
        missed = f": {some(found.missed)}" if found.missed else ""
        output.say(f"\nIt would exclude {counted(len(found.missed), 'paper')} they kept{missed}.\n")
    if coding.papers:
        output.say(f"Coding: {found.model} and people, on {counted(coding.papers, 'paper')}\n")
        rows = [(c.name, c.papers, c.disagreements, *values(c.agreement)) for c in coding.classes]
        rows.append(("All classes", "", "", *values(coding.overall)))
        output.table(("Class", "Papers", "Disputed", *HEADINGS), rows)
    if not (found.screening.items or coding.papers):
        output.say(f"People have not yet coded or screened a paper that {found.model} has read.")


def _server(settings: dict[str, Any]) -> Server:
    from dileo.assistance.language_models import Server

    return Server(**{name: value for name, value in settings.items() if value is not None})


def _run(models: LanguageModels, job: Job, dry_run: bool, yes: bool) -> None:
    if dry_run:
        prompt = {"instructions": job.prompt.instructions, "schema": job.prompt.schema}
        text = f"{job.prompt.instructions}\n\n{json.dumps(job.prompt.schema)}\n\n{job}"
        output.result({"model": job.model, "url": job.server.url, **job.size(), **prompt}, text)
        return
    output.note(str(job))
    if job.readings and not yes and not click.confirm("Send it?", err=True):
        raise DileoError("nothing was sent")
    done = models.run(job)
    kept = counted(done.kept, "code" if job.task == "coding" else "decision")
    dropped = f" Dropped: {_causes(done.dropped)}." if done.dropped else ""
    output.result(done, f"{done.model}: {kept} on {counted(done.papers, 'paper')}.{dropped}")
    output.problems(done.problems)
    if done.left:
        cause = f"{done.stopped}. " if done.stopped else ""
        raise DileoError(f"{cause}{counted(done.left, 'paper')} left; run it again to resume")


def _causes(dropped: Counter[str]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in dropped.most_common())
