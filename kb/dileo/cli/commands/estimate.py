"""`dileo estimate`: shares and trends over papers that nobody has coded."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted, some

if TYPE_CHECKING:
    from dileo.assistance.estimates import Estimate, Estimation


@click.command()
@click.option(
    "--draw",
    type=click.IntRange(1),
    metavar="SIZE",
    help="Draw the random sample instead, or enlarge it to this size.",
)
@click.option("--seed", type=click.IntRange(0), help="Of the first draw.  [default: 0]")
@click.option("--waiting", is_flag=True, help="List the drawn papers that are not yet coded.")
@click.option("--assume-random", is_flag=True, help="Take the coded papers for a random sample.")
@click.option("--model", metavar="NAME", help="Predict with this language model's coding.")
@click.option(
    "--precision",
    type=float,
    default=0.05,
    show_default=True,
    help="The wanted half-width of an interval; 0.05 is ±5 points.",
)
@output.json_option
def command(
    draw: int | None,
    seed: int | None,
    waiting: bool,
    assume_random: bool,
    model: str | None,
    precision: float,
) -> None:
    """Estimate each class's share of all included papers, from a coded random sample."""
    if seed is not None and not draw:
        raise click.UsageError("--seed goes with --draw")
    estimates = output.current_study().estimates
    if draw or waiting:
        papers = estimates.draw(draw, seed) if draw else estimates.waiting()
        output.result({"papers": papers}, "\n".join(papers))
        output.note(f"Left to code, in this order: {counted(len(estimates.waiting()), 'paper')}.")
        return
    found = estimates.estimate(assume_random=assume_random, model=model, precision=precision)
    if found.unscreened:
        output.note(f"Left out until screening settles them: {counted(found.unscreened, 'paper')}.")
    if output.wants_json():
        output.print_json([_plain(each, found) for each in found.classes])
        return
    output.table(
        ("Facet", "Class", "Share", "95% interval", "Points a year", "Papers to add"),
        (
            (e.facet, e.label, f"{e.share:.1%}", f"{e.low:.1%} to {e.high:.1%}", _trend(e), e.more)
            for e in found.classes
        ),
    )
    output.say(f"\n{_basis(found, precision)}")


def _plain(each: Estimate, found: Estimation) -> dict[str, object]:
    own = ("label", "facet", "share", "low", "high", "trend", "more")
    shared = ("papers", "counted", "sampled", "predictor", "assumed_random", "unused", "unscreened")
    fields = {key: getattr(each, key) for key in own} | {key: getattr(found, key) for key in shared}
    return {"class": each.name, **fields}


def _trend(each: Estimate) -> str:
    if not (trend := each.trend):
        return "-"
    bounds = f" ({100 * trend.low:+.1f} to {100 * trend.high:+.1f})"
    return f"{100 * trend.value:+.1f}{bounds * (trend.low < trend.high)}"


def _basis(found: Estimation, precision: float) -> str:
    papers = counted(found.papers, "included paper")
    if not found.sampled:
        return f"Of {papers}, none is left to code, so these are counts and not estimates."
    sample = "assumed to be random" if found.assumed_random else "drawn at random"
    before = f", {found.counted:,} coded before the draw," if found.counted else ""
    basis = f"Of {papers}, from {found.sampled:,} {sample}{before} and predictions by "
    return f"{basis}{found.predictor}.\n{_advice(found, precision)}"


def _advice(found: Estimation, precision: float) -> str:
    if found.unused:
        unused = counted(found.unused, "more coded paper")
        return f"To use {unused} of the sample, first code {some(found.waiting)}."
    more = max((each.more for each in found.classes), default=0)
    step = "" if found.assumed_random else f" (`dileo estimate --draw {found.sampled + more}`)"
    step *= more > len(found.waiting)
    target = f"±{100 * precision:g} points"
    if more:
        return f"Code about {more:,} more for {target} in every class{step}."
    return f"Every class is within {target}."
