from __future__ import annotations

import signal
import threading
from typing import TYPE_CHECKING

import click

from dileo.cli import output

if TYPE_CHECKING:
    from dileo.analysis.answer import Answer
    from dileo.study import Study


@click.command()
@click.argument("query", metavar="[TEXT|FILE|NAME]", required=False)
@click.option("-p", "--param", "pairs", metavar="NAME=VALUE", multiple=True, help="Fill in $NAME.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="How to print the answer.",
)
@click.option("--show", is_flag=True, help="Print the query's text and do not run it.")
@click.option(
    "--inferred", is_flag=True, help="Also see the types, links and subclasses that follow."
)
@output.json_option
def command(
    query: str | None, pairs: tuple[str, ...], form: str, show: bool, inferred: bool
) -> None:
    """Run a query, given as TEXT|FILE|NAME; with none, list the shipped queries."""
    if query is None:
        _list_shipped()
        return
    if show:
        from dileo.analysis.queries import find

        output.result({"text": find(query).text}, find(query).text.rstrip())
        return
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("write a parameter as -p NAME=VALUE")
    study = output.current_study()
    if threading.current_thread() is threading.main_thread():
        # Python would see Ctrl-C only when the query ends.
        before = signal.signal(signal.SIGINT, signal.SIG_DFL)
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGINT, before))
    parameters = dict(pair.split("=", 1) for pair in pairs)
    if "inferred" in parameters:
        raise click.UsageError("a parameter cannot be called inferred")
    answer = study.query(query, inferred=inferred, **parameters)
    if output.wants_json() or form == "json":
        output.print_json(
            answer.json | ({"inferred": sorted(answer.inferred)} if answer.inferred else {})
        )
    elif form == "csv":
        click.echo(answer.csv(), nl=False)
    elif answer.is_graph:
        output.say(answer.body.decode().rstrip())
    else:
        _print_table(study, answer)


def _list_shipped() -> None:
    import dileo_queries

    shipped = dileo_queries.shipped().values()
    rows = ((query.name, " ".join(query.parameters), query.summary) for query in shipped)
    output.listing(list(shipped), ("name", "parameters", "gives"), rows)


def _print_table(study: Study, answer: Answer) -> None:
    from dileo.model.vocabulary import paper_id, paper_iri

    names = study.ontology.classes | study.ontology.paper_classes | study.ontology.properties
    prefixes = study.queries.prefixes()

    def short(value: object) -> object:
        if not isinstance(value, str):
            return round(value, 4) if isinstance(value, float) else value
        if value in names:
            return names[value].name + " (inferred)" * (value in answer.inferred)
        if (paper := paper_id(f"<{value}>")) and paper_iri(paper) == f"<{value}>":
            return paper
        bases = ((name, base) for name, base in prefixes.items() if value.startswith(base))
        return next((f"{name}:{value.removeprefix(base)}" for name, base in bases), value)

    output.table(answer.variables, (list(map(short, row)) for row in answer.rows))
