import click

from dileo.cli import output
from dileo.model.prose import percent


@click.command()
@click.argument("classes", nargs=-1, metavar="[CLASS]...")
@output.json_option
def command(classes: tuple[str, ...]) -> None:
    """Show which classes rise or fall over the years.

    Name a CLASS, or a facet, to see each year's share with its 95% interval.
    """
    insights = output.current_study().insights
    trends = insights.trends(*classes)
    names = insights.coded().names
    if output.wants_json():
        output.print_json([vars(trend) | {"label": names.label(trend.name)} for trend in trends])
    elif not trends:
        output.say("There are no trends, as no such coded paper has a year.")
    elif not classes:
        output.table(
            ("Class", "Papers", "Trend", "p, unadjusted"),
            (
                (names.with_facet(t.name), t.papers, t.direction or "unclear", _p(t.p_value))
                for t in trends
            ),
        )
    else:
        for trend in trends:
            output.say(f"{names.with_facet(trend.name)}: {trend.direction or 'no clear trend'}")
            output.table(
                ("Year", "Papers", "Of", "Share", "95% interval"),
                (
                    (y.year, y.papers, y.total, percent(y.share), f"{y.low:.0%} to {y.high:.0%}")
                    for y in trend.years
                ),
            )
            output.say()


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else "<0.001"
