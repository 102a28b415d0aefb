from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.model.records import Paper

rater_option = click.option("--rater", required=True, metavar="NAME", help="Who is screening.")


@click.group("screen")
def command() -> None:
    """Decide which papers belong in the study."""


@command.command()
@rater_option
def start(rater: str) -> None:
    """Screen one paper after another, the likeliest first. Each decision is saved at once."""
    screening = output.current_study().screening
    decided: list[str] = []
    skipped: set[str] = set()
    while papers := [p for p in screening.next(rater, len(skipped) + 1) if p.id not in skipped]:
        paper = papers[0]
        output.say(f"\n{_described(paper)}\n")
        answer = _ask("[i]nclude, [e]xclude, [s]kip, [u]ndo, [q]uit", click.Choice(list("iesuq")))
        if answer in ("i", "e"):
            reason = _ask("Reason (optional)", click.STRING, "") if answer == "e" else None
            screening.decide(paper.id, rater, answer == "i", reason)
            decided.append(paper.id)
        elif answer == "s":
            skipped.add(paper.id)
        elif answer == "u" and decided:
            screening.undo(rater, decided.pop())
        elif answer in ("q", None):
            break
    progress = screening.progress(rater)
    count = counted(progress.decided, "paper")
    output.say(f"{rater} has decided on {count}; {progress.remaining} left.")


def _ask(question: str, kind: click.ParamType[str], default: str | None = None) -> str | None:
    try:
        return str(
            click.prompt(question, default, type=kind, show_choices=False, show_default=False)
        )
    except click.Abort:
        return None


def _described(paper: Paper) -> str:
    source = ", ".join(str(part) for part in (paper.id, paper.venue, paper.year) if part)
    return "\n".join(filter(None, (paper.title or paper.label, source, paper.abstract)))


@command.command("next")
@rater_option
@click.option("--top", type=click.IntRange(1), default=1, help="How many papers to show.")
@output.json_option
def next_(rater: str, top: int) -> None:
    """Show the papers that a rater should read next."""
    papers = output.current_study().screening.next(rater, top)
    text = "\n\n".join(map(_described, papers)) or f"No paper is waiting for {rater}."
    output.result(papers, text)


@command.command()
@click.argument("paper")
@click.argument("decision", type=click.Choice(["include", "exclude"], case_sensitive=False))
@rater_option
@click.option("--reason", help="Why; the selection flow counts exclusions by reason.")
@output.json_option
def decide(paper: str, decision: str, rater: str, reason: str | None) -> None:
    """Record a rater's decision. The rater "consensus" overrules all others."""
    output.current_study().screening.decide(paper, rater, decision == "include", reason)
    output.result({"paper": paper, "decision": decision}, f"{rater} {decision}d {paper}.")


@command.command()
@click.argument("paper", required=False)
@rater_option
@output.json_option
def undo(paper: str | None, rater: str) -> None:
    """Withdraw a rater's decision on PAPER, or their latest one."""
    decision = output.current_study().screening.undo(rater, paper)
    output.result(decision, f"Withdrew {decision.rater}'s decision on {decision.paper}.")


@command.command()
@output.json_option
def status() -> None:
    """Count the papers at each step of the selection."""
    flow = output.current_study().screening.flow()
    if output.wants_json():
        output.print_json(flow)
        return
    rows = [
        ("Records identified", flow.identified),
        *((f"- in {source}", count) for source, count in flow.sources.items()),
        ("Duplicates removed", flow.duplicates),
        ("Papers", flow.papers),
        ("Not yet screened", flow.unscreened),
        ("Waiting for a second rater", flow.pending),
        ("Waiting for a third rater", flow.conflicts),
        ("Excluded", flow.excluded),
        *((f"- {reason}", count) for reason, count in flow.reasons.items()),
        ("Included", flow.included),
    ]
    output.table(("Step", "Count"), rows)


@command.command()
@click.argument("file", type=output.NEW_FILE)
@click.option("--rater", metavar="NAME", help="Write a sheet for this rater to fill in.")
@output.json_option
def sheet(file: Path, rater: str | None) -> None:
    """Write every decision to a CSV or xlsx FILE, or a rater's waiting papers."""
    rows = output.current_study().screening.write_sheet(file, rater)
    output.result({"file": file, "rows": rows}, f"Wrote {counted(rows, 'row')} to {file}.")


@command.command()
@click.argument("sheet", type=output.FILE)
@click.option("--label", required=True, metavar="COLUMN", help="The column of decisions, 1 or 0.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Picks the two starting records.")
@output.json_option
def simulate(sheet: Path, label: str, seed: int) -> None:
    """Replay a finished review, to see how much reading the order would have saved."""
    from dileo.readers.decisions import read_review
    from dileo.readers.tables import read_table
    from dileo_mining import screening
    from dileo_mining.screening.stopping import stopping_point

    titles, abstracts, included = read_review(read_table(sheet), label)
    order = list(screening.simulate(screening.vectorise(titles, abstracts), included, seed=seed))
    saved, found = screening.work_saved(order, included), [included[row] for row in order]
    stop = stopping_point(found, len(order)) or len(order)
    recall = sum(found[:stop]) / sum(found)
    output.result(
        {
            "order": order,
            "records": len(order),
            "included": sum(found),
            "wss95": saved,
            "stop": stop,
            "recall_at_stop": recall,
        },
        f"95% of the {sum(found)} included records came within the first {0.95 - saved:.1%} of "
        f"{len(order)} records. Work saved over a random order (WSS@95): {saved:.3f}.\n"
        f"The stopping rule fired after {stop} records, with {recall:.1%} of the included ones "
        f"found and {1 - stop / len(order):.1%} of all left unread.",
    )
