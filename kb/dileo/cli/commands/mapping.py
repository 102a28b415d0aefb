from pathlib import Path

import click

from dileo.cli import output


@click.command("mapping")
@click.argument("sheet", type=output.FILE)
@click.option("--ontology", type=output.FILE, help="Match the sheet to this ontology or scheme.")
@click.option("--mapping", type=output.FILE, help="Use this mapping, not the one beside the sheet.")
@click.option("--accept", is_flag=True, help="Add the fixes of likely misspellings to the mapping.")
@output.json_option
def command(sheet: Path, ontology: Path | None, mapping: Path | None, accept: bool) -> None:
    """Show how a coding sheet is read, and save that beside it to edit.

    Without --ontology, the study's is used; outside a study, one is inferred and saved as OWL.
    """
    from dileo.model.errors import InvalidDataError
    from dileo.readers.ontology import read_ontology
    from dileo.sheets import accept_fixes, read_sheet
    from dileo.sheets.keeping import save_companions, shown_mapping

    given = read_ontology(ontology) if ontology else None
    if given is None and (output.study_folder() / "study.toml").exists():
        given = output.current_study().ontology
    read = read_sheet(sheet, given, mapping)
    if accept and read.fixes:
        mapping = accept_fixes(read)
        output.note(
            "\n".join(f"{old!r} is now read as {new!r}." for old, new in read.fixes.items())
        )
        read = read_sheet(sheet, given, mapping)
    text = shown_mapping(read)
    if not output.wants_json():
        output.say(text.replace("\r\n", "\n") or "# The sheet is tidy, and needs no mapping.")
    output.note(save_companions(read))
    problems = read.batch.problems
    if any(problem.severity == "error" for problem in problems):
        raise InvalidDataError(problems)
    output.problems(problems)
    coded = {row.annotation.paper for row in read.batch.annotations}
    papers = coded | {row.paper.id for row in read.batch.papers}
    output.note(f"{len(coded)} of {len(papers)} papers are coded.")
    if output.wants_json():
        counts = {"papers": len(papers), "coded": len(coded)}
        output.print_json(
            {"mapping": text or None, **counts, "fixes": read.fixes, "problems": problems}
        )
