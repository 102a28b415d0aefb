from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dileo.cli import output
from dileo.model.prose import counted

if TYPE_CHECKING:
    from dileo.model.records import Statement
    from dileo.review.adjudication import Difference
    from dileo.study import Study


@click.group("coders", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """List the coders, cross-check their work, and settle it."""
    if ctx.invoked_subcommand:
        return
    study = output.current_study()
    codings = study.codings
    counts = [{"coder": name, "papers": len(codings.started(name))} for name in codings.coders()]
    nobody = "Nobody has a coding of their own; see `dileo import --coder`."
    output.listing(counts, ("Coder", "Papers"), [list(row.values()) for row in counts], nobody)
    if not output.wants_json():
        _note_unaccepted(study)


def _note_unaccepted(study: Study) -> None:
    from dileo.review.people import is_model

    if waiting := study.adjudication.waiting():
        papers = counted(len(waiting), "paper waits", "papers wait")
        disputed = sum(map(bool, waiting.values()))
        output.note(f"{papers} for `dileo coders adjudicate`, {disputed:,} with differences.")
    for coder, own in study.adjudication.unaccepted().items():
        if own := own - study.screening.excluded():
            papers, command = counted(len(own), "paper"), shlex.join(("coders", "accept", coder))
            command += " --by NAME" * is_model(coder)
            output.note(f"Only {coder} has coded {papers}; `dileo {command}` makes that count.")


@command.command()
@click.option("--size", type=click.IntRange(1), help="How many papers.  [default: a fifth]")
@click.option(
    "--seed", type=click.IntRange(0), default=0, help="The same seed draws the same papers."
)
@output.json_option
def sample(size: int | None, seed: int) -> None:
    """Draw a random sample of the coded papers, for a second coder."""
    papers = output.current_study().adjudication.sample(size, seed)
    output.result({"seed": seed, "papers": papers}, "\n".join(papers))


@command.command()
@click.argument("paper", required=False)
@click.option("--sheet", type=output.NEW_FILE, help="Write them to a sheet to adjudicate in.")
@output.json_option
def diff(paper: str | None, sheet: Path | None) -> None:
    """List the differences that wait for adjudication, in PAPER or in all papers."""
    from dileo.model.statements import quoted, spelt
    from dileo.review.adjudication.difference_sheet import write_differences

    found = output.current_study().adjudication.differences(paper)
    if sheet:
        write_differences(found, sheet)
    if output.wants_json():
        output.print_json([_plain(difference) for difference in found])
    elif sheet:
        output.say(f"{counted(len(found), 'difference')} to settle in {sheet}.")
        output.note(
            f"Fill in `keep`, then run `dileo coders adjudicate --by NAME --sheet {sheet}`."
        )
    elif not found:
        output.say("No difference waits.")
    else:
        output.table(
            ("Paper", "Annotation", "Coded by", "Accepted now", "Since settled", "Quotes"),
            [
                (
                    d.annotation.paper,
                    spelt(d.annotation),
                    ", ".join(d.coded_by),
                    "yes" * d.accepted,
                    d.news,
                    " ".join(map(quoted, d.quotes)),
                )
                for d in found
            ],
        )


def _plain(found: Difference) -> dict[str, object]:
    from dileo.model.statements import as_dict

    coders = {"coded_by": found.coded_by, "missed_by": found.missed_by}
    past = {"accepted": found.accepted, "changed_by": found.changed_by, "rejected": found.rejected}
    return {**as_dict(found.annotation, found.quotes), **coders, **past}


@command.command()
@click.argument("coder")
@click.argument("papers", nargs=-1, metavar="[PAPER]...")
@click.option("--replace", is_flag=True, help="Also replace what is accepted or was settled.")
@click.option("--by", metavar="NAME", help="Who accepts it. A language model's work needs this.")
@output.json_option
def accept(coder: str, papers: tuple[str, ...], replace: bool, by: str | None) -> None:
    """Accept CODER's work on each PAPER, or on all, that has no accepted annotations yet."""
    study = output.current_study()
    accepted = study.adjudication.accept(coder, papers or None, replace, by)
    coder, count = min(study.people.find([coder])), counted(len(accepted), "paper")
    rest = "" if replace else " What was accepted or settled before stays."
    output.result({"papers": accepted}, f"Accepted {coder}'s coding of {count}.{rest}")
    _note_unaccepted(study)


@command.command()
@click.argument("papers", nargs=-1, metavar="[PAPER]...")
@click.option("--by", required=True, metavar="NAME", help="Who adjudicates.")
@click.option("--prefer", metavar="CODER", help="Settle every difference as this coder coded it.")
@click.option("--sheet", type=output.FILE, help="Take the choices from a sheet of `coders diff`.")
@output.json_option
def adjudicate(papers: tuple[str, ...], by: str, prefer: str | None, sheet: Path | None) -> None:
    """Settle the differences in each PAPER, or in all; by default, ask about each one.

    The result is the accepted coding.
    """
    study = output.current_study()
    settled, waiting = study.adjudication.settle(by, papers or None, prefer=prefer, sheet=sheet)
    for paper in () if sheet or prefer else sorted(waiting):
        output.note(f"\n{paper}  {study.papers.get(paper).title or ''}")
        try:
            kept = _asked(waiting[paper])
        except click.Abort:
            break
        dropped = {found.annotation for found in waiting[paper]}.difference(kept)
        study.adjudication.adjudicate(paper, kept, by, dropped)
        settled.append(paper)
    left = len(waiting.keys() - set(settled))
    text = f"Settled {counted(len(settled), 'paper')}; {left} left."
    output.result({"papers": settled, "waiting": left}, text)
    _note_unaccepted(study)


@command.command()
@click.argument("paper")
@click.argument("group", required=False)
@click.argument("name", required=False)
@click.option("--coder", metavar="CODER", help="Only this coder's GROUP.")
@click.option("--by", metavar="NAME", help="Who matches them.")
@output.json_option
def groups(
    paper: str, group: str | None, name: str | None, coder: str | None, by: str | None
) -> None:
    """List the groups in PAPER's codings, or compare and accept GROUP under NAME.

    Groups with one name are one group; "" is the whole paper. Coders keep their own names.
    """
    from dileo.model.identity import name_key

    adjudication = output.current_study().adjudication
    if group is not None:
        if name is None:
            raise click.UsageError("give the NAME to compare GROUP under")
        now = adjudication.compare(paper).groups.names
        everyones = [each for each in now if name_key(now[each]) == name_key(group)]
        chosen = [(coder, group)] if coder or not everyones else everyones
        adjudication.match_groups(paper, dict.fromkeys(chosen, name), by)
    rows = [(*each, name) for each, name in adjudication.compare(paper).groups.names.items()]
    plain = [dict(zip(("coder", "group", "name"), row, strict=True)) for row in rows]
    shown = [(owner or "(accepted)", *names) for owner, *names in rows]
    output.listing(plain, ("Coder", "Group", "Compared as"), shown)


def _asked(differences: list[Difference]) -> list[Statement]:
    from dileo.model.statements import quoted, spelt
    from dileo.review.codings.resolver import with_ends

    kept: list[Statement] = []
    dropped: set[Statement] = set()
    for found in differences:
        if not dropped.isdisjoint(with_ends(found.annotation)):
            continue
        output.note(f"{spelt(found.annotation)}: {', '.join(found.coded_by) or 'accepted earlier'}")
        if found.news:
            output.note(f"  {found.news}")
        for quote in found.quotes:
            output.note(f"  {quoted(quote)}")
        if click.confirm("  Keep it?", found.accepted, err=True):
            kept.append(found.annotation)
        else:
            dropped.add(found.annotation)
    return kept
