import click

from dileo.cli import output


@click.group(invoke_without_command=True)
@output.json_option
@click.pass_context
def command(ctx: click.Context) -> None:
    """List the stored runs, or show or delete one."""
    if ctx.invoked_subcommand:
        return
    from dileo.cli import run_output

    runs = output.current_study().runs.list()
    if output.wants_json():
        output.print_json(list(map(run_output.overview, runs)))
        return
    output.table(
        ("id", "made (UTC)", "method", "seed", "papers", "structure", "K", "input"),
        (
            (
                *(run.id, run.created[:16].replace("T", " "), run.settings.method),
                *(run.settings.seed, run.mined, run.structure or "untested", run.k),
                "stale" if run.stale else "current",
            )
            for run in runs
        ),
    )


@command.command()
@click.argument("id", default="latest")
@output.json_option
def show(id: str) -> None:
    """Show the run ID; by default the latest."""
    from dileo.cli import run_output

    study = output.current_study()
    run_output.show(study, study.runs.get(id))


@command.command()
@click.argument("id")
@output.json_option
def delete(id: str) -> None:
    """Delete the run ID with all its findings."""
    output.current_study().runs.delete(id)
    output.result({"deleted": id}, f"Deleted run {id}.")
