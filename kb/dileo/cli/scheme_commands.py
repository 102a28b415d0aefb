"""The subcommands of `dileo ontology` that let a scheme grow."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted, listed

if TYPE_CHECKING:
    from dileo.study import Study

_SHOWN = 10


@click.command()
@click.argument("label")
@click.option("--parent", required=True, metavar="CLASS", help="The facet or class above it.")
@click.option("--definition", help="When it applies; this also orders the queue.")
@output.json_option
def add(label: str, parent: str, definition: str | None) -> None:
    """Add a class called LABEL, and list the coded papers likeliest to have it."""
    study = output.current_study()
    name = study.scheme.add(label, parent, definition)
    _show_queue(study, name, _SHOWN, [name])


@click.command()
@click.argument("name", metavar="CLASS")
@click.argument("labels", nargs=-1, required=True, metavar="LABEL...")
@output.json_option
def split(name: str, labels: tuple[str, ...]) -> None:
    """Give CLASS a subclass for each LABEL, and list its papers with the likeliest one.

    Write a definition after an equals sign, as in "Diary=Readers keep notes."
    """
    study = output.current_study()
    added = study.scheme.split(
        name, {text.partition("=")[0]: text.partition("=")[2] for text in labels}
    )
    _show_queue(study, study.insights.names.find(name), _SHOWN, added)


@click.command()
@click.argument("name", metavar="CLASS")
@click.option("--top", type=click.IntRange(min=1), default=_SHOWN, help="How many to show.")
@output.json_option
def queue(name: str, top: int) -> None:
    """List the papers to look at again since CLASS was added or split, the likeliest first."""
    study = output.current_study()
    _show_queue(study, study.insights.names.find(name), top, [])


@click.command()
@click.argument("name", metavar="CLASS")
@click.argument("papers", nargs=-1, required=True, metavar="PAPER...")
@output.json_option
def assign(name: str, papers: tuple[str, ...]) -> None:
    """Give CLASS to each PAPER, in place of its parent and with the parent's links."""
    output.current_study().scheme.assign(name, papers)
    text = f"{counted(len(papers), 'paper has', 'papers have')} {name}."
    output.result({"class": name, "papers": papers}, text)


def _show_queue(study: Study, name: str, top: int, added: list[str]) -> None:
    if added:
        output.note(f"Added {listed(added)} to {study.settings.ontology.name}.")
    waiting = study.scheme.queue(name)
    if output.wants_json():
        rows = [
            {"paper": s.annotation.paper, "class": s.annotation.subject}
            | {"score": s.score, "evidence": s.evidence}
            for s in waiting
        ]
        output.print_json({"class": name, "added": added, "queue": rows})
        return
    output.say(f"{counted(len(waiting), 'paper')} to look at again{':' if waiting else '.'}")
    if waiting:
        papers = study.papers.get_many(each.annotation.paper for each in waiting[:top])
        output.table(
            ("Paper", "Likeliest", "Score", "Evidence, or title"),
            (
                (
                    paper,
                    kind,
                    f"{s.score:.2f}",
                    s.evidence.quote if s.evidence else papers[paper].title,
                )
                for s in waiting[:top]
                for paper, kind, *_ in [s.annotation]
            ),
        )
        output.note(
            "Settle each with `dileo ontology assign CLASS PAPER` or `dileo suggest reject`; "
            f"`dileo ontology queue {name}` shows the rest."
        )
    if unaccepted := study.adjudication.uncounted():
        output.note(
            f"Coders' work on {counted(len(unaccepted), 'paper')} is not accepted yet. Once it is, "
            f"run `dileo ontology queue {name}` again."
        )


COMMANDS = (add, split, queue, assign)
