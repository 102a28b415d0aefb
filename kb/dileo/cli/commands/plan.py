import click

from dileo.cli import output
from dileo.model.prose import percent

_SHOWN = 8


@click.command()
@click.argument("classes", nargs=-1, required=True, metavar="CLASS...")
@output.json_option
def command(classes: tuple[str, ...]) -> None:
    """Show what papers with every CLASS also did, and which to read."""
    from dileo.report.insights import plan_basis
    from dileo.report.narrative import citation

    insights = output.current_study().insights
    plan = insights.plan(*classes)
    if output.wants_json():
        output.print_json(plan)
        return
    names = insights.names
    output.say(plan_basis(plan, names))
    sections = [(names.title(facet), choices) for facet, choices in plan.facets.items()]
    for title, choices in (*sections, ("Links", plan.links)):
        if choices:
            output.say()
            output.table(
                (title, "Papers", "Share", "In all papers"),
                (
                    (
                        names.phrase(c.steps, inferred=c.inferred),
                        c.support,
                        *map(percent, (c.share, c.overall)),
                    )
                    for c in choices[:_SHOWN]
                ),
            )
    if plan.reading:
        output.say("\nTo read, the most typical first:")
    for paper in plan.reading:
        doi = paper.doi and f"doi:{paper.doi}"
        output.say("  " + "  ".join(filter(None, (citation(paper), paper.title, doi))))
