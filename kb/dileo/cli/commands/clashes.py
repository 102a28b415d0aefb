import click

from dileo.cli import output


@click.command()
@click.argument("id", required=False)
@click.option("--keep", metavar="VERSION", help="Keep the version of this person or change.")
@click.option("--keep-both", is_flag=True, help="Keep every version, and ask no more.")
@output.json_option
def command(id: str | None, keep: str | None, keep_both: bool) -> None:
    """List what two copies changed differently, or settle the clash ID, or all of them."""
    from dileo.exchange.history import SHORT_ID

    if keep and keep_both:
        raise click.UsageError("give --keep or --keep-both")
    history = output.current_study().history
    if keep or keep_both:
        done = history.settle(keep, id)
        return output.result(done, "Settled.")
    found = [clash for clash in history.clashes() if clash.id.startswith(id or "")]
    lines = []
    for clash in found:
        lines.append(f"{clash.id}  {f'paper {clash.paper}, ' if clash.paper else ''}{clash.about}")
        lines += [f"    {v.change[:SHORT_ID]}  {v.who}: {v.summary}" for v in clash.versions]
    if found:
        example = f"{found[0].id} --keep {found[0].versions[0].change[:SHORT_ID]}"
        lines.append(f"Keep a version, as in `dileo clashes {example}`, or both with --keep-both.")
    return output.result(found, "\n".join(lines) or "No clashes.")
