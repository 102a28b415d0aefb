import sys
from pathlib import Path

import click

from dileo.cli import output


@click.command("mapping")
@click.argument("sheet", type=output.FILE)
@click.option("--ontology", type=output.FILE, help="Match the sheet to this ontology or scheme.")
@click.option("--mapping", type=output.FILE, help="Use this mapping, not the one beside the sheet.")
@click.option("--accept", is_flag=True, help="Go through the fixes of likely misspellings.")
@click.option("--fix", metavar="VALUE", multiple=True, help="Accept the fix of this value.")
@output.json_option
def command(
    sheet: Path, ontology: Path | None, mapping: Path | None, accept: bool, fix: tuple[str, ...]
) -> None:
    """Show how a coding SHEET is read, and save that beside it to edit.

    Without --ontology, the study's is used; outside a study, one is inferred and saved as OWL.
    --accept asks about each fix. In a script it takes only those that mend an ordinary word.
    """
    from dileo.model.errors import InvalidDataError, has_errors
    from dileo.readers.ontology import read_ontology
    from dileo.sheets import accept_fixes, read_sheet
    from dileo.sheets.saved_mapping import save_sidecars, shown_mapping

    given = read_ontology(ontology) if ontology else None
    if given is None and output.has_study():
        given = output.current_study().ontology
    read = read_sheet(sheet, given, mapping)
    if chosen := _chosen(read.fixes, fix, accept):
        mapping = accept_fixes(read, chosen)
        output.note("\n".join(f"{old!r} is now read as {read.fixes[old]!r}." for old in chosen))
        read = read_sheet(sheet, given, mapping)
    text = shown_mapping(read)
    if not output.wants_json():
        output.say(text.replace("\r\n", "\n") or "# The sheet is tidy, and needs no mapping.")
    output.note(save_sidecars(read))
    problems = read.batch.problems
    if has_errors(problems):
        raise InvalidDataError(problems)
    output.problems(problems)
    coded = {row.annotation.paper for row in read.batch.annotations}
    coded |= {row.paper for row in read.batch.answered if row.classes}
    papers = coded | {row.paper.id for row in read.batch.papers}
    output.note(f"{len(coded)} of {len(papers)} papers are coded.")
    if output.wants_json():
        counts = {"papers": len(papers), "coded": len(coded)}
        output.print_json(
            {"mapping": text or None, **counts, "fixes": read.fixes, "problems": problems}
        )


def _chosen(fixes: dict[str, str], named: tuple[str, ...], accept: bool) -> list[str]:
    from dileo.sheets.spelling import is_sure_slip

    for value in set(named) - fixes.keys():
        offered = ", ".join(map(repr, fixes)) or "none"
        raise click.UsageError(f"there is no fix for {value!r}; the sheet has {offered}")
    chosen = list(named)
    for old, new in fixes.items() if accept else ():
        if old in named:
            continue
        sure = is_sure_slip(old, new)
        if (
            click.confirm(f"Read {old!r} as {new!r}?", sure, err=True)
            if sys.stdin.isatty()
            else sure
        ):
            chosen.append(old)
        elif not sys.stdin.isatty():
            output.note(f"{old!r} may be a name of its own; --fix {old!r} reads it as {new!r}.")
    return chosen
