import click

from dileo.cli import output


@click.command()
@click.argument("paper")
@click.argument("terms", metavar="[CLASS | SUBJECT PROPERTY OBJECT]", nargs=-1)
@click.option("--remove", is_flag=True, help="Remove it; a class takes its links along.")
@click.option("--coder", metavar="NAME", help="Work on this coder's own coding.")
@click.option("--group", metavar="NAME", help="One of the paper's several experiments, say.")
@click.option("--by", metavar="NAME", help="Who makes the change, for the record.")
@output.json_option
def command(
    paper: str,
    terms: tuple[str, ...],
    remove: bool,
    coder: str | None,
    group: str | None,
    by: str | None,
) -> None:
    """Show a paper's annotations, or add or remove one."""
    from dileo.model.records import Annotation

    if len(terms) not in (1, 3) and (terms or remove):
        raise click.UsageError("give a class, or a subject, a property and an object")
    study = output.current_study()
    [paper] = study.papers.resolve([paper])
    if terms:
        subject, link, object = (*terms, None, None)[:3]
        write = study.codings.remove if remove else study.codings.add
        output.problems(write([Annotation(paper, subject or "", link, object, group)], coder, by))
    coding = sorted(study.codings.get(paper, coder), key=lambda a: [cell or "" for cell in a])
    if output.wants_json():
        output.print_json([annotation._asdict() for annotation in coding])
    else:
        output.table(Annotation._fields[1:], (annotation[1:] for annotation in coding))
