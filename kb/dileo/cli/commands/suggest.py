from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from dileo.cli import output

if TYPE_CHECKING:
    from dileo.assistance.suggestions import PaperSuggestions, Suggestion
    from dileo.model.records import Annotation
    from dileo_mining.suggestion import Quality

Links = Sequence[tuple[str, str, str]]


@click.group(invoke_without_command=True)
@click.option(
    "--top", type=click.IntRange(1), default=5, show_default=True, help="Classes a paper."
)
@click.option("--paper", "papers", multiple=True, metavar="ID", help="Only this paper; repeatable.")
@click.option(
    "--store/--no-store",
    default=None,
    help="Keep the suggestions in the study; by default only those for up to 10,000 papers.",
)
@output.json_option
@click.pass_context
def command(ctx: click.Context, top: int, papers: tuple[str, ...], store: bool | None) -> None:
    """Suggest classes and links, with evidence, for the papers that wait to be coded."""
    top_given = ctx.get_parameter_source("top") is not ParameterSource.DEFAULT
    if ctx.invoked_subcommand:
        if papers or top_given or store is not None:
            raise click.UsageError(
                f"--top, --paper and --store do not go before `{ctx.invoked_subcommand}`"
            )
        return
    from dileo.assistance.suggestions.suggestions import MOST_STORED

    suggestions, least = output.current_study().suggestions, 0 if top_given else 0.005
    texts = [
        output.to_json(_plain(found)) if output.wants_json() else _text(found, least)
        for found in suggestions.proposals(papers or None, top, store=store)
    ]
    # Piece by piece, since one text for a large study would take several times the memory.
    if output.wants_json():
        for number, text in enumerate(texts):
            click.echo(("[", ", ")[number > 0] + text, nl=False)
        click.echo("]" if texts else "[]")
    else:
        for number, text in enumerate(texts or ["No paper is waiting to be annotated."]):
            output.say("\n" * (number > 0) + text)
    if store is None and len(texts) > MOST_STORED:
        output.note("So many suggestions are not kept in the study, unless you give --store.")
    output.note(_verdict(suggestions.quality(top)))


def _choice(function: Callable[..., None]) -> Callable[..., None]:
    function = click.option(
        "--link",
        "links",
        nargs=3,
        multiple=True,
        metavar="CLASS PROPERTY CLASS",
        help="Repeatable.",
    )(output.json_option(function))
    return click.argument("paper")(click.argument("classes", nargs=-1)(function))


@command.command()
@_choice
@click.option("--coder", metavar="NAME", help="Add to this coder's coding, not the accepted one.")
def accept(paper: str, classes: Sequence[str], links: Links, coder: str | None) -> None:
    """Make CLASSES, and any links, part of PAPER's coding."""
    annotations = _annotations(paper, classes, links)
    output.current_study().suggestions.accept(annotations, coder)
    output.result({"accepted": len(annotations)}, f"Accepted {len(annotations)} for {paper}.")


@command.command()
@_choice
def reject(paper: str, classes: Sequence[str], links: Links) -> None:
    """Keep CLASSES, or links, from being suggested for PAPER again."""
    annotations = _annotations(paper, classes, links)
    output.current_study().suggestions.reject(annotations)
    output.result({"rejected": len(annotations)}, f"Rejected {len(annotations)} for {paper}.")


@command.command()
@click.option("--top", type=click.IntRange(1), default=20, show_default=True, help="How many.")
@output.json_option
def terms(top: int) -> None:
    """Print frequent keywords that no class covers, as Turtle for the ontology."""
    from dileo.assistance.suggestions import as_turtle

    found = output.current_study().suggestions.uncovered(top)
    output.result(found, as_turtle(found))
    if found:
        output.note("Give each class that you keep an rdfs:subClassOf, or it will be a top class.")
    else:
        output.note("No keyword without a class occurs in two papers or more.")


def _annotations(paper: str, classes: Sequence[str], links: Links) -> list[Annotation]:
    from dileo.model.records import Annotation

    if not classes and not links:
        raise click.UsageError("name a class, or a link with --link")
    return [Annotation(paper, name) for name in classes] + [Annotation(paper, *s) for s in links]


def _plain(found: PaperSuggestions) -> dict[str, object]:
    def entry(keys: Sequence[str], suggestion: Suggestion) -> dict[str, object]:
        names = dict(zip(keys, suggestion.annotation[1:], strict=False))
        return {**names, "score": suggestion.score, "evidence": suggestion.evidence}

    return {
        "paper": found.paper,
        "classes": [entry(["class"], each) for each in found.classes],
        "links": [entry(["subject", "property", "object"], each) for each in found.links],
    }


def _text(found: PaperSuggestions, least: float) -> str:
    lines = [found.paper]
    likely = [each for each in found.classes if each.score >= least] or found.classes[:1]
    for each in (*likely, *found.links):
        lines.append(f"  {each.score:.2f}  {' '.join(filter(None, each.annotation[1:4]))}")
        if each.evidence and not each.annotation.property:
            lines.append(f"        “{' '.join(each.evidence.quote.split())}”")
    return "\n".join(lines)


def _verdict(quality: Quality | None) -> str:
    if quality is None:
        return (
            "Too few papers are coded to say how good these suggestions are. "
            "They rest mostly on the ontology's labels, synonyms and definitions."
        )
    return (
        f"Cross-validated on {quality.papers:,} coded papers, "
        f"F1@{quality.top} is {quality.f1:.2f}. "
        f"Always guessing the commonest classes gives {quality.commonest_f1:.2f}, "
        f"and the best possible is {quality.best_possible_f1:.2f}."
    )
