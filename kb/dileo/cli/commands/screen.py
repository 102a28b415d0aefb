from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.model.records import Paper
    from dileo.review.screening import Screening

rater_option = click.option("--rater", required=True, metavar="NAME", help="Who is screening.")
stage_option = click.option("--stage", help="abstract, or full-text.")
recall_option = click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.95,
    help="The share of the relevant records that the stopping rule asks for.",
)
_ANSWERS = {"i": "include", "e": "exclude", "m": "maybe", "n": "not retrieved"}


@click.group("screen")
def command() -> None:
    """Decide which papers belong in the study, by abstract and then by full text."""


@command.command()
@rater_option
@stage_option
def start(rater: str, stage: str | None) -> None:
    """Screen one paper after another, the likeliest first. Each decision is saved at once."""
    from dileo.review.protocol import stage_named

    study, stage = output.current_study(), stage_named(stage or "abstract")
    screening, plan = study.screening, study.protocol.get()
    for verb, criteria in (("Include", plan.inclusion), ("Exclude", plan.exclusion)):
        for criterion in criteria:
            output.say(f"{verb}: {criterion}")
    missing = "[n]ot retrieved, " if stage == "full text" else ""
    question = f"[i]nclude, [e]xclude, [m]aybe, {missing}[s]kip, [u]ndo, [q]uit"
    decided: list[str] = []
    skipped: set[str] = set()
    while papers := [
        p for p in screening.next(rater, len(skipped) + 1, stage) if p.id not in skipped
    ]:
        paper = papers[0]
        output.say(f"\n{_described(paper)}\n")
        answer = _ask(question, click.Choice(list("iemnsuq" if missing else "iemsuq")))
        if answer in _ANSWERS:
            reason = _ask_reason(plan.reasons) if answer == "e" else None
            screening.decide(paper.id, rater, _ANSWERS[answer], reason, stage)
            decided.append(paper.id)
        elif answer == "s":
            skipped.add(paper.id)
        elif answer == "u" and decided:
            screening.undo(rater, decided.pop(), stage)
        elif answer in ("q", None):
            break
    progress = screening.progress(rater, stage)
    count = counted(progress.decided, "paper")
    output.say(f"{rater} has decided on {count}; {progress.remaining} left.")
    if stage == "abstract" and (stopping := screening.stopping()).applies:
        output.say(stopping.advice)
    if stage == "abstract" and not progress.remaining:
        _note_full_texts(screening, rater)


def _note_full_texts(screening: Screening, rater: str) -> None:
    if screening.flow().full_texts and (waiting := screening.waiting(rater, "full text")):
        papers = counted(len(waiting), "full text waits", "full texts wait")
        output.note(f"{papers} for {rater}; add --stage full-text.")


def _ask_reason(reasons: list[str]) -> str | None:
    numbered = {str(number): reason for number, reason in enumerate(reasons, 1)}
    for number, reason in numbered.items():
        output.say(f"{number}. {reason}")
    answer = _ask("Reason (optional)", click.STRING, "")
    return numbered.get(answer or "", answer)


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
@stage_option
@click.option("--top", type=click.IntRange(1), default=1, help="How many papers to show.")
@output.json_option
def next_(rater: str, stage: str | None, top: int) -> None:
    """Show the papers that a rater should read next."""
    screening = output.current_study().screening
    papers = screening.next(rater, top, stage or "abstract")
    text = "\n\n".join(map(_described, papers)) or f"No paper is waiting for {rater}."
    output.result(papers, text)
    if not (papers or stage):
        _note_full_texts(screening, rater)


@command.command()
@click.argument("paper")
@click.argument("decision")
@rater_option
@stage_option
@click.option("--reason", help="Why; the selection flow counts exclusions by reason.")
@output.json_option
def decide(paper: str, decision: str, rater: str, stage: str | None, reason: str | None) -> None:
    """Record a rater's DECISION on PAPER: include, exclude, maybe or not-retrieved.

    It replaces their earlier one at that stage. The rater "consensus" overrules all others.
    """
    screening = output.current_study().screening
    output.problems(screening.decide(paper, rater, decision, reason, stage))
    output.result(
        {"paper": paper, "decision": decision.lower()},
        f"Saved {rater}'s decision on {paper}: {decision.lower()}.",
    )


@command.command()
@click.argument("paper", required=False)
@rater_option
@stage_option
@output.json_option
def undo(paper: str | None, rater: str, stage: str | None) -> None:
    """Withdraw a rater's decision on PAPER, or their latest one."""
    decision = output.current_study().screening.undo(rater, paper, stage)
    output.result(decision, f"Withdrew {decision.rater}'s decision on {decision.paper}.")


@command.command()
@click.argument("paper", required=False)
@click.option("--rater", metavar="NAME", help="Only this rater's.")
@stage_option
@click.option("--open", "unsettled", is_flag=True, help='Only ties, and each open "maybe".')
@output.json_option
def decisions(paper: str | None, rater: str | None, stage: str | None, unsettled: bool) -> None:
    """List the decisions on PAPER, or on all papers. `decide` changes any of them."""
    screening = output.current_study().screening
    found = screening.decisions(paper, rater, stage)
    if unsettled:
        disputed = {d for standing in screening.conflicts().values() for d in standing.decisions}
        found = sorted(disputed.intersection(found), key=lambda d: (d.paper, d.rater))
    rows = ((d.paper, d.stage, d.rater, d.word, d.reason, d.time[:10]) for d in found)
    output.listing(found, ("Paper", "Stage", "Rater", "Decision", "Reason", "Date"), rows)


@command.command()
@recall_option
@output.json_option
def status(recall: float) -> None:
    """Count the papers at each step of the selection, and say whether screening may stop."""
    from dileo.cli.flow_table import flow_notes, flow_rows
    from dileo.report.selection import selection_methods

    study = output.current_study()
    with study.session():
        flow, stopping = study.screening.flow(), study.screening.stopping(recall)
        plan, decided = study.protocol.get(), study.screening.decisions()
    if output.wants_json():
        counts = {field.name: getattr(flow, field.name) for field in dataclasses.fields(flow)}
        methods = " ".join(selection_methods(plan, flow, stopping))
        output.print_json(counts | {"stopping": stopping, "methods": methods})
        return
    output.table(("Step", "Count"), flow_rows(flow))
    for line in (*flow_notes(flow, plan, decided), stopping.advice):
        output.say(f"\n{line}")
    if stopping.may_stop and decided:
        output.say(f"\nFor a methods section: {' '.join(selection_methods(plan, flow, stopping))}")


@command.command()
@click.argument("file", type=output.NEW_FILE)
@click.option("--curve", is_flag=True, help="Draw the recall curve instead.")
@output.json_option
def diagram(file: Path, curve: bool) -> None:
    """Draw the PRISMA 2020 flow diagram in an SVG, PDF or PNG FILE."""
    from dileo.model import files
    from dileo.report.figures import prisma

    if (suffix := file.suffix.lower()) not in (".svg", ".pdf", ".png"):
        raise click.UsageError("FILE must end in .svg, .pdf or .png")
    study = output.current_study()
    with study.session():
        if curve:
            drawing = prisma.recall_curve(study.screening.stopping())
        else:
            coded = study.codings.coded() - study.screening.excluded()
            drawing = prisma.flow_diagram(study.screening.flow(), coded)
    if suffix == ".svg":
        files.write_text(file, drawing)
    else:
        from dileo.report.figures.formats import rendered

        figure = rendered(drawing)
        files.write_bytes(file, figure.pdf if suffix == ".pdf" else figure.png)
        if figure.lacking:
            output.note(f"The font lacks {''.join(sorted(figure.lacking))}; an SVG file has them.")
    output.result({"file": file}, f"Wrote {file}.")


@command.command()
@click.argument("file", type=output.NEW_FILE)
@click.option("--rater", metavar="NAME", help="Write a sheet for this rater to fill in.")
@stage_option
@output.json_option
def sheet(file: Path, rater: str | None, stage: str | None) -> None:
    """Write every decision to a CSV or xlsx FILE, or a rater's waiting papers."""
    rows = output.current_study().screening.write_sheet(file, rater, stage)
    output.result({"file": file, "rows": rows}, f"Wrote {counted(rows, 'row')} to {file}.")


@command.command()
@click.argument("sheet", type=output.FILE)
@click.option("--label", required=True, metavar="COLUMN", help="The column of decisions, 1 or 0.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Picks the two starting records.")
@output.json_option
def simulate(sheet: Path, label: str, seed: int) -> None:
    """Replay the finished review in SHEET, to see how much reading the order would have saved."""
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
